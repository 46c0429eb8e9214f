sayflow: 1
name: support-chat
title: Support chat
goal: A support chatbot that remembers the conversation, and the order that it is about
chat:
  opening: Hello! Tell me what went wrong, and your order number if you have one.
  suggestions: [My parcel is late, How do I return something?]
inputs:
  message: text
variables: {order: null}
steps:
  - id: remember
    kind: variables
    title: Remember an order number
    set:
      order: "{{ inputs.message | regex_find('[0-9]{4,}') | default(vars.order) }}"
  - id: write
    kind: llm
    title: Write the reply
    after: [remember]
    system: >-
      You answer a shop's customers, briefly and kindly. You cannot look orders up or change them, so never say that
      you have. {{ 'This is about order ' ~ vars.order ~ '.' if vars.order else 'Ask for the order number.' }}
    history: "{{ chat.history[-20:] }}"
    prompt: "{{ inputs.message }}"
  - id: reply
    kind: answer
    title: Reply
    after: [write]
    text: "{{ '**Order ' ~ vars.order ~ ':** ' if vars.order else '' }}{{ write.text }}"
examples:
  - name: It remembers the order (model-written sample replies)
    earlier:
      - inputs: {message: Order 1042 has not come}
        replies: {write: I am sorry about that. When was it due?}
    inputs: {message: Last Friday}
    replies: {write: "That is late. Please write to the shop, so that they can trace it."}
    expect: {answer: {$contains: Order 1042}}
