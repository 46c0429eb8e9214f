sayflow: 1
name: handbook-answers
title: Answer from a handbook
goal: Answer questions from my handbook, with citations
inputs:
  question: text
steps:
  - id: search
    kind: knowledge_search
    title: Search the handbook
    base: handbook
    query: "{{ inputs.question }}"
  - id: write
    kind: llm
    title: Answer, with citations
    after: [search]
    prompt: >-
      Answer the question from the passages alone. After each claim, cite its passage by number, as [1].
      If the passages do not hold the answer, say so.
    attachments: {question: "{{ inputs.question }}", passages: "{{ search.text }}"}
    on_error: {default: {}}
  - id: result
    kind: output
    after: [write]
    values:
      answer: >-
        {{ write.text if write.succeeded else 'No model answered, so here are the passages.\n\n' ~ search.text }}
      sources: "{{ search.sources }}"
examples:
  - name: Holidays (model-written sample replies)
    inputs: {question: "How many days of holiday do I get?"}
    replies:
      search:
        passages:
          - {text: Everyone has 28 days of paid holiday a year., document: handbook.pdf, headings: [Leave], page: 2}
      write: You get 28 days a year [1].
    expect: {answer: {$contains: 28 days}, sources: ["[1] handbook.pdf, Leave, page 2"]}
