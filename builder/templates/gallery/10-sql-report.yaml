sayflow: 1
name: sql-report
title: A SQL report as XLSX
goal: Total the orders of at least a given amount for each customer in my database, as an Excel file
inputs:
  least: {type: number, description: Smaller orders are left out}
steps:
  - id: totals
    kind: sql
    title: Total the orders
    connection: shop
    statement: >-
      select who as customer, sum(amount) as total from orders where amount >= :least group by who order by total desc
    parameters: {least: "{{ inputs.least }}"}
  - id: sheet
    kind: format
    title: Write the sheet
    after: [totals]
    data: "{{ totals.rows }}"
    format: xlsx
    columns: [customer, total]
    file_name: totals.xlsx
  - {id: result, kind: output, after: [sheet], values: {report: "{{ sheet.file }}", customers: "{{ totals.count }}"}}
examples:
  - name: Two customers
    inputs: {least: 10}
    replies:
      totals: {rows: [{customer: Bo, total: 30}, {customer: Ann, total: 10.5}]}
    expect: {customers: 2}
