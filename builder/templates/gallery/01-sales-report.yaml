sayflow: 1
name: sales-report
title: Sales report from a table
goal: Drop the refunded orders, total each region with its number of orders, and write the report as CSV
inputs:
  orders: {type: text, description: "CSV with region, amount and status"}
steps:
  - id: read
    kind: parse
    title: Read the orders
    text: "{{ inputs.orders }}"
    columns: {region: text, amount: number, status: text}
  - id: totals
    kind: table
    title: Total each region
    after: [read]
    rows: "{{ read.data }}"
    operations:
      - op: filter
        where: {left: "{{ row.status | lower }}", op: "!=", right: refunded}
      - op: group
        by: {region: "{{ row.region }}"}
        aggregates:
          orders: {fn: count}
          total: {fn: sum, of: "{{ row.amount }}"}
      - op: sort
        by: [{value: "{{ row.total }}", descending: true}]
  - id: sheet
    kind: format
    title: Write it as CSV
    after: [totals]
    data: "{{ totals.rows }}"
    columns: [region, orders, total]
  - id: result
    kind: output
    after: [sheet]
    values:
      regions: "{{ totals.rows }}"
      total: "{{ totals.rows | sum('total') }}"
      csv: "{{ sheet.text }}"
examples:
  - name: A refund changes the order
    inputs:
      orders: |
        region,amount,status
        North,120.50,paid
        South,200,paid
        North,500,Refunded
        North,30,paid
    expect:
      regions:
        - {region: South, orders: 1, total: 200}
        - {region: North, orders: 2, total: 150.5}
      total: 350.5
      csv: {$contains: "North,2,150.5"}
  - name: Everything was refunded
    inputs:
      orders: |
        region,amount,status
        North,80,refunded
    expect: {regions: [], total: 0}
