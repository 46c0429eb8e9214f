sayflow: 1
name: sales-by-region
title: Sales by region
goal: Drop the refunded orders, total the amount per region, highest first
inputs:
  orders: text
steps:
  - id: read
    kind: parse
    title: Read the orders
    text: "{{ inputs.orders }}"
    columns:
      region: text
      amount: number
      status: text
  - id: totals
    kind: table
    title: Total each region
    after: [read]
    rows: "{{ read.data }}"
    operations:
      - op: filter
        where:
          left: "{{ row.status }}"
          op: "!="
          right: refunded
      - op: group
        by:
          region: "{{ row.region }}"
        aggregates:
          total:
            fn: sum
            of: "{{ row.amount }}"
      - op: sort
        by:
          - value: "{{ row.total }}"
            descending: true
  - id: result
    kind: output
    after: [totals]
    values:
      regions: "{{ totals.rows }}"
examples:
  - name: A refund changes the order
    inputs:
      orders: |
        region,amount,status
        North,120.50,paid
        Zürich,200,paid
        North,500,refunded
        North,30,paid
    expect:
      regions:
        - region: Zürich
          total: 200
        - region: North
          total: 150.5
