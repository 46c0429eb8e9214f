sayflow: 1
name: invoice-fields
title: Invoices from emails
goal: Read the supplier, amount and due date from each email, and list the invoices by due date
inputs:
  emails: {type: list, description: The text of each email}
steps:
  - id: each
    kind: for_each
    title: For each email
    items: "{{ inputs.emails }}"
    collect: {supplier: "{{ read.supplier }}", amount: "{{ read.amount }}", due: "{{ read.due }}"}
    steps:
      - id: read
        kind: extract_fields
        title: Read the invoice
        text: "{{ each.item }}"
        fields:
          supplier: {description: Who is asking to be paid}
          amount: {type: number, description: The total to pay}
          due: {type: date}
  - id: invoices
    kind: table
    title: Keep the invoices, soonest first
    after: [each]
    rows: "{{ each.results }}"
    operations:
      - op: filter
        where: {left: "{{ row.amount is number }}", op: "==", right: true}
      - op: sort
        by: [{value: "{{ row.due }}"}]
  - id: result
    kind: output
    after: [invoices]
    values: {invoices: "{{ invoices.rows }}", to_pay: "{{ invoices.rows | sum('amount') }}"}
examples:
  - name: Two invoices and a greeting (model-written sample replies)
    inputs:
      emails:
        - Your invoice from Acme Paper comes to 240.00, payable by 30 June 2031.
        - Happy holidays from all of us!
        - "Example Hosting: 59.90 is due on 2031-06-12."
    replies:
      read:
        - {supplier: Acme Paper, amount: 240, due: 2031-06-30}
        - {}
        - {supplier: Example Hosting, amount: 59.9, due: 2031-06-12}
    expect:
      invoices:
        - {supplier: Example Hosting, amount: 59.9, due: 2031-06-12}
        - {supplier: Acme Paper, amount: 240, due: 2031-06-30}
      to_pay: 299.9
