sayflow: 1
name: overdue-reminders
title: Remind whoever is overdue
goal: Get the overdue invoices from billing.example.com and post a reminder for each
steps:
  - id: fetch
    kind: http
    title: Get the overdue invoices
    url: https://billing.example.com/overdue
  - id: each
    kind: for_each
    after: [fetch]
    items: "{{ fetch.json }}"
    collect: "{{ each.item.number }}"
    steps:
      - id: remind
        kind: http
        title: Post a reminder
        method: POST
        url: https://billing.example.com/reminders
        body:
          invoice: "{{ each.item.number }}"
          to: "{{ each.item.email }}"
  - id: result
    kind: output
    after: [each]
    values:
      reminded: "{{ each.results }}"
examples:
  - name: One invoice is overdue
    expect:
      reminded: [A-17]
    calls:
      - method: POST
        path: /reminders
        json:
          invoice: A-17
          to: accounts@example.org
    replies:
      GET https://billing.example.com/overdue:
        json:
          - number: A-17
            email: accounts@example.org
