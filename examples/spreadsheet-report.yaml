sayflow: 1
name: spreadsheet-report
title: Totals as a spreadsheet
goal: Total the amount per region, and give the result as a spreadsheet.
inputs:
  orders: file
steps:
  - id: read
    kind: parse
    title: Read the orders
    text: "{{ inputs.orders }}"
    columns:
      region: text
      amount: number
  - id: totals
    kind: table
    title: Total the amount per region
    after: [read]
    rows: "{{ read.data }}"
    operations:
      - op: group
        by:
          region: "{{ row.region }}"
        aggregates:
          total:
            fn: sum
            of: "{{ row.amount }}"
  - id: write
    kind: format
    title: Write the spreadsheet
    after: [totals]
    data: "{{ totals.rows }}"
    format: xlsx
    file_name: totals
  - id: result
    kind: output
    after: [write]
    values:
      report: "{{ write.file }}"
examples:
  - inputs:
      orders:
        name: orders.csv
        $text: |
          region,amount
          North,10
          South,30
          North,5
    expect:
      report:
        - region: North
          total: 15
        - region: South
          total: 30
