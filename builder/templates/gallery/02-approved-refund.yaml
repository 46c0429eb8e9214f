sayflow: 1
name: approved-refund
title: Webhook behind an approval
goal: Ask a person to approve a refund, who may change its amount, and only then post it to the shop's webhook
sample_addresses: [https://shop.example.com/hooks/refund]
inputs:
  order: text
  amount: number
steps:
  - id: ask
    kind: approval
    title: Ask a person
    question: "Refund order {{ inputs.order }}?"
    value: {amount: "{{ inputs.amount }}"}
    timeout: 172800
  - id: send
    kind: http
    title: Post the refund
    after: [ask.approved]
    method: POST
    url: https://shop.example.com/hooks/refund
    body: {order: "{{ inputs.order }}", amount: "{{ ask.value.amount }}"}
  - id: refunded
    kind: output
    title: Say what was refunded
    after: [send]
    values: {decision: approved, refunded: "{{ ask.value.amount }}"}
  - id: declined
    kind: output
    title: Say why nothing was
    after: [ask.rejected, ask.timed_out]
    values: {decision: "{{ ask.decision }}", refunded: 0}
examples:
  - name: Approved with a smaller amount
    inputs: {order: A-17, amount: 120}
    approvals:
      ask: {decision: approved, value: {amount: 90}}
    calls:
      - {method: POST, json: {order: A-17, amount: 90}}
    expect: {decision: approved, refunded: 90}
  - name: Rejected
    inputs: {order: A-18, amount: 700}
    approvals:
      ask: {decision: rejected}
    calls: []
    expect: {decision: rejected, refunded: 0}
  - name: Nobody answers in two days
    inputs: {order: A-19, amount: 15}
    approvals:
      ask: {decision: timed_out}
    calls: []
    expect: {decision: timed_out, refunded: 0}
