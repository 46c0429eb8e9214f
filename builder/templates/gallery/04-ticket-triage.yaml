sayflow: 1
name: ticket-triage
title: Triage a support ticket
goal: Sum a ticket up in a sentence, choose the team for it, and page whoever is on call if it is an outage
sample_addresses: [https://pager.example.com/alerts]
inputs:
  ticket: text
steps:
  - id: summary
    kind: llm
    title: Sum it up
    prompt: Sum the attached support ticket up in one sentence.
    attachments: {ticket: "{{ inputs.ticket }}"}
  - id: route
    kind: classify
    title: Choose the team
    after: [summary]
    text: "{{ inputs.ticket }}"
    classes:
      outage: The service is down, or unusable for many people
      billing: Charges, invoices and refunds
      support: Anything else
  - id: page
    kind: http
    title: Page whoever is on call
    after: [route.outage]
    method: POST
    url: https://pager.example.com/alerts
    body: {text: "{{ summary.text }}"}
  - id: result
    kind: output
    after: [route]
    values: {team: "{{ route.label }}", summary: "{{ summary.text }}"}
examples:
  - name: An outage pages someone (model-written sample replies)
    inputs: {ticket: Nobody in our office has been able to log in since nine.}
    replies: {summary: A whole office cannot log in., route: outage}
    calls:
      - {method: POST, json: {text: A whole office cannot log in.}}
    expect: {team: outage}
  - name: A double charge does not (model-written sample replies)
    inputs: {ticket: You charged my card twice for March.}
    replies: {summary: The customer was charged twice for March., route: billing}
    calls: []
    expect: {team: billing, summary: {$contains: twice}}
