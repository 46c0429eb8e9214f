sayflow: 1
name: every-step
chat:
  opening: Ask about an order.
inputs:
  message: text
  orders: file
variables:
  rounds: 0
notes:
  - id: remark
    text: Every reply is pinned.
steps:
  - id: words
    kind: document_text
    file: "{{ inputs.orders }}"
  - id: read
    kind: parse
    after: [words]
    text: "{{ inputs.orders }}"
    columns:
      amount: number
  - id: totals
    kind: table
    after: [read]
    rows: "{{ read.data }}"
    operations:
      - op: filter
        where:
          all:
            - left: "{{ row.amount }}"
              op: ">"
              right: 1
      - op: dedupe
      - op: only_new
      - op: group
        by:
          city: "{{ row.city }}"
        aggregates:
          total:
            fn: sum
            of: "{{ row.amount }}"
      - op: join
        other:
          - city: Zürich
            land: CH
        key: "{{ row.city }}"
        other_key: "{{ row.city }}"
      - op: columns
        set:
          land: "{{ row.match.land | default('?') }}"
        drop: [match]
      - op: sort
        by:
          - value: "{{ row.total }}"
            descending: true
      - op: limit
        count: 1
  - id: sheet
    kind: format
    after: [totals]
    data: "{{ totals.rows }}"
  - id: number
    kind: extract_pattern
    after: [sheet]
    text: "{{ inputs.message }}"
    pattern: \d+
  - id: doubled
    kind: for_each
    after: [number]
    items: "{{ read.data }}"
    collect: "{{ twice.amount }}"
    steps:
      - id: twice
        kind: compute
        values:
          amount: "{{ doubled.item.amount * 2 }}"
  - id: again
    kind: loop
    after: [doubled]
    until:
      left: "{{ vars.rounds }}"
      op: ">="
      right: 3
    steps:
      - id: tally
        kind: variables
        set:
          rounds: "{{ vars.rounds + 1 }}"
  - id: added
    kind: code
    after: [again]
    inputs:
      amounts: "{{ doubled.results }}"
    code: |
      def main(amounts):
          return {"sum": sum(amounts)}
    outputs: [sum]
  - id: size
    kind: branch
    after: [added]
    cases:
      - name: huge
        when:
          left: "{{ added.sum }}"
          op: ">"
          right: 1000
  - id: foreign
    kind: placeholder
    after: [size.huge]
    was: tool
    reason: It is a plugin.
    outputs: [text]
  - id: usual
    kind: template
    after: [size.else]
    text: Order {{ number.first }}
  - id: either
    kind: merge
    after: [foreign, usual]
    values: ["{{ foreign.text }}", "{{ usual.text }}"]
  - id: pause
    kind: wait
    after: [either]
    seconds: 60
  - id: check
    kind: approval
    after: [pause]
    question: Go on?
    value: "{{ added.sum }}"
  - id: times
    kind: skill
    after: [check.approved]
    skill: multiply
    version: 1
    inputs:
      n: "{{ check.value }}"
  - id: search
    kind: knowledge_search
    after: [times]
    base: handbook
    query: holiday
  - id: write
    kind: llm
    after: [search]
    prompt: "{{ inputs.message }}"
  - id: route
    kind: classify
    after: [write]
    text: "{{ inputs.message }}"
    classes:
      late: Not come
      other: Else
  - id: facts
    kind: extract_fields
    after: [route.late]
    text: "{{ inputs.message }}"
    fields:
      order:
        type: number
  - id: helper
    kind: agent
    after: [facts]
    prompt: Look into it.
    tools: [code]
  - id: status
    kind: http
    after: [helper]
    retry:
      attempts: 2
    on_error: branch
    connection: crm
    url: /status
  - id: stock
    kind: sql
    after: [status]
    connection: shop
    statement: select 1 as one
  - id: tool
    kind: mcp
    after: [stock]
    connection: notes
    tool: find
    only_reads: true
  - id: tell
    kind: email
    after: [tool]
    connection: post
    to: shop@mail.invalid
    subject: "{{ either.value }}"
    text: Late.
  - id: reply
    kind: answer
    after: [tell]
    text: "{{ write.text }}"
  - id: result
    kind: output
    after: [reply]
    values:
      sheet: "{{ sheet.text }}"
      worked_out: ["{{ either.value }}", "{{ vars.rounds }}", "{{ times.outputs.product }}"]
      pinned:
        - "{{ facts.order }}"
        - "{{ helper.text }}"
        - "{{ status.json }}"
        - "{{ stock.count }}"
        - "{{ tool.text }}"
examples:
  - inputs:
      message: Order 1042 is late
      orders:
        name: orders.csv
        $text: |-
          city,amount
          Zürich,10
          Oslo,4
          Zürich,5
          Oslo,1
    expect:
      answer: Sorry.
      sheet: |-
        city,total,land
        Zürich,15,CH
      worked_out: [Order 1042, 3, 80]
      pinned:
        - 1042
        - Done.
        - up
        - 1
        - $contains: found
    calls:
      - method: EMAIL
        path: post
    replies:
      search:
        passages: [Holiday is 28 days.]
      write: Sorry.
      route: late
      facts:
        order: 1042
      helper: Done.
      GET crm:/status:
        json: up
      stock:
        rows:
          - one: 1
      tool:
        text: Found.
    approvals:
      check:
        decision: approved
