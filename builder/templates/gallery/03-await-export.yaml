sayflow: 1
name: await-export
title: Wait for a slow job
goal: Check an export every 30 seconds until it has ended, for an hour at most, and give its link or its error
sample_addresses: [https://reports.example.com/exports]
inputs:
  job: text
steps:
  - id: poll
    kind: wait
    title: Wait until it has ended
    url: "https://reports.example.com/exports/{{ inputs.job }}"
    until: {left: "{{ poll.json.state in ['done', 'failed'] }}", op: "==", right: true}
    every: 30
    timeout: 3600
  - id: outcome
    kind: branch
    title: Did it work?
    after: [poll]
    cases:
      - name: done
        when: {left: "{{ poll.json.state }}", op: "==", right: done}
  - id: ready
    kind: output
    title: Give the link
    after: [outcome.done]
    values: {ready: true, link: "{{ poll.json.link }}"}
  - id: broken
    kind: output
    title: Give the error
    after: [outcome.else]
    values: {ready: false, error: "{{ poll.json.error }}"}
examples:
  - name: The export is done
    inputs: {job: march}
    replies:
      GET https://reports.example.com/exports/march:
        json: {state: done, link: "https://reports.example.com/march.csv"}
    expect: {ready: true, link: "https://reports.example.com/march.csv"}
  - name: The export failed
    inputs: {job: april}
    replies:
      GET https://reports.example.com/exports/april:
        json: {state: failed, error: No data for April}
    expect: {ready: false, error: No data for April}
