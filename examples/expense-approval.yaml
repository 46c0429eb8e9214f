sayflow: 1
name: expense-approval
title: Who approves an expense
goal: Expenses over the limit go to a manager; the rest are approved at once
inputs:
  amount: number
  limit:
    type: number
    required: false
    default: 250
steps:
  - id: size
    kind: branch
    title: Is it over the limit?
    cases:
      - name: large
        when:
          left: "{{ inputs.amount }}"
          op: ">"
          right: "{{ inputs.limit }}"
  - id: refer
    kind: template
    after: [size.large]
    text: "Ask a manager: it is {{ inputs.amount - inputs.limit }} over the limit."
  - id: approve
    kind: template
    after: [size.else]
    text: Approved.
  - id: decision
    kind: merge
    after: [refer, approve]
    values: ["{{ refer.text }}", "{{ approve.text }}"]
  - id: result
    kind: output
    after: [decision]
    values:
      decision: "{{ decision.value }}"
examples:
  - name: Over the limit
    inputs:
      amount: 400
    expect:
      decision:
        $contains: manager
  - name: Exactly at the limit
    inputs:
      amount: 250
    expect:
      decision: Approved.
