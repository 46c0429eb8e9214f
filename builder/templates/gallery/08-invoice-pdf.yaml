sayflow: 1
name: invoice-pdf
title: Fields from an invoice PDF
goal: Read the supplier, invoice number, total and due date from an invoice PDF
inputs:
  invoice: {type: file, description: "A PDF with text, or a Word or text file"}
steps:
  - {id: read, kind: document_text, title: Read the invoice, file: "{{ inputs.invoice }}"}
  - id: fields
    kind: extract_fields
    title: Find its fields
    after: [read]
    text: "{{ read.text }}"
    fields:
      supplier: {description: Who is asking to be paid}
      number: {description: The invoice number}
      total: {type: number, description: "The total to pay, with tax"}
      due: {type: date}
  - id: result
    kind: output
    after: [fields]
    values:
      supplier: "{{ fields.supplier }}"
      number: "{{ fields.number }}"
      total: "{{ fields.total }}"
      due: "{{ fields.due }}"
examples:
  - name: A paper order (model-written sample replies)
    inputs:
      invoice: {name: invoice.txt, $text: "Acme Paper\nInvoice 0042\nTotal 240.50\nDue 30 June 2031"}
    replies:
      fields: {supplier: Acme Paper, number: "0042", total: 240.5, due: 2031-06-30}
    expect: {supplier: Acme Paper, number: "0042", total: 240.5, due: 2031-06-30}
