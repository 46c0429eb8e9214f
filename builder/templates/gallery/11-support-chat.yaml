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
  - id: find
    kind: compute
    title: Find an order number
    values:
      # The message, less each number that is denied or has another name, each date, and each sum or phone number.
      text: >-
        {{ inputs.message | lower | replace('’', "'")
        | regex_replace("(\\bnot|n't|\\b(instead of|rather than))(\\W|order|number)*\\d+", ' correction ')
        | regex_replace('\\b(to order|invoice|ticket|case|tracking|phone|tel|mobile|account|customer|item|flat|apt|apartment|suite|room|box|code|card)(\\W|number|no|is)*\\d+', ' x ')
        | regex_replace('\\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.? (\\d\\d?[a-z]*)?,? ?(19|20)\\d\\d\\b', ' x ')
        | regex_replace('[$€£¥+] ?\\d[\\d ]*|\\d+([-/.,:]\\d+)+|\\d{2,}( \\d{3,})+|\\d+ ?([$€£¥%]|(euros?|eur|usd|dollars?|gbp|pounds?)\\b)', ' x ') }}
      named: >-
        {{ find.text | regex_find_all('(?:\\border(?:\\W|number|num|no|nr|id|is|was|actually|should be)*|# ?)(\\d{4,})\\b') }}
      # With nothing before it but words such as "sorry, it is".
      alone: >-
        {{ find.text | regex_find('(?:^|[.!?,;] )(?:\\W|sorry|oops|no|yes|sure|hi|hello|wait|actually|typo|correction|but|i meant?|make that|should be|it|that|s|is|was|where|the|my|right|correct|number|parcel|package)*([1-9]\\d{3,7})\\b(?=\\s*(?:$|[^\\w\\s]|correction|please|thank|sorry|is|was|has|never|did))') }}
      corrects: >-
        {{ find.text | regex_test('\\b(sorry|oops|no|actually|typo|correction|meant?|make that|should be|right|correct)\\b') }}
      # A number alone may answer another question, or correct another number.
      said: "{{ chat.history[-2].content if chat.history else '' }}"
      asked: "{{ chat.history[-1].content | regex_find_all('[^.!?]*[?]') | join(' ') | lower if chat.history else '' }}"
      about_other: >-
        {{ find.asked | regex_test('\\b(phone|post ?code|zip|year|how much|amount|card)\\b')
        or vars.order is not none and find.said | replace(vars.order, '') | regex_test('\\d{4}') }}
      is_order: >-
        {{ 'order number' in find.asked and not find.named
        or not find.about_other and (find.corrects or not (vars.order or find.named)) }}
  - id: remember
    kind: variables
    title: Remember the order number
    after: [find]
    set:
      order: "{{ find.alone if find.alone and find.is_order else find.named[-1] if find.named else vars.order }}"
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
    inputs: {message: It was due on 28 December 2026}
    replies: {write: "That is late. Please write to the shop, so that they can trace it."}
    expect: {answer: {$contains: Order 1042}}
