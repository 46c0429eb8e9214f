sayflow: 1
name: feed-digest
title: An RSS digest by mail
goal: Read an RSS feed, sum up its first ten items, and mail me the digest with their links
inputs:
  feed: {type: text, description: The feed's address}
  to: {type: text, description: Who gets the digest}
steps:
  - {id: fetch, kind: http, title: Fetch the feed, url: "{{ inputs.feed }}"}
  - {id: read, kind: parse, title: Read its items, after: [fetch], format: feed, text: "{{ fetch.text }}"}
  - id: items
    kind: table
    title: Keep the first ten
    after: [read]
    rows: "{{ read.data }}"
    operations: [{op: limit, count: 10}]
  - id: news
    kind: branch
    title: Is there any news?
    after: [items]
    cases: [{name: some, when: {left: "{{ items.count }}", op: ">", right: 0}}]
  - id: digest
    kind: llm
    title: Sum them up
    after: [news.some]
    prompt: Sum the attached news items up in one short paragraph.
    attachments: {items: "{{ items.rows }}"}
  - id: send
    kind: email
    title: Mail the digest
    after: [digest]
    connection: mail
    to: "{{ inputs.to }}"
    subject: Your digest
    text: |-
      {{ digest.text }}
      {% for item in items.rows %}
      {{ item.title }}: {{ item.link }}
      {% endfor %}
  - {id: result, kind: output, after: [send, news.else], values: {items: "{{ items.count }}"}}
examples:
  - name: One item (model-written sample replies)
    inputs: {feed: "https://news.example.com/rss", to: me@example.com}
    replies:
      GET https://news.example.com/rss:
        text: >-
          <rss version="2.0"><channel><title>Town</title><item><title>Bridge reopens</title>
          <link>https://news.example.com/bridge</link></item></channel></rss>
      digest: The bridge is open again.
    calls: [{method: EMAIL, path: mail}]
    expect: {items: 1}
  - name: An empty feed sends nothing
    inputs: {feed: "https://news.example.com/quiet", to: me@example.com}
    replies:
      GET https://news.example.com/quiet: {text: '<rss version="2.0"><channel><title>Town</title></channel></rss>'}
    calls: []
    expect: {items: 0}
