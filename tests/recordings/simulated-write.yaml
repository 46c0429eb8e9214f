# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_fe67a9cda0222eae
  workflow_id: wf_c2abd642ad002205
turns:
  - turn:
      number: 1
      actor: tester
      action:
        kind: open_workflow
        workflow: $fetching/1
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
    outcome:
      state: execution
      cards:
        - kind: change_set
          reason: Opened fetching
          summary: Added “call”, “result”. Changed the workflow's name, examples.
          changes:
            - kind: changed
              step: null
              title: fetching
              fields:
                - path: name
                  before: untitled
                  after: fetching
                - path: examples.0
                  after:
                    expect:
                      status: 201
                    calls:
                      - method: POST
                        path: /orders
                    replies:
                      POST https://shop.example/orders:
                        status: 201
            - kind: added
              step: call
              title: call
            - kind: added
              step: result
              title: result
          risk: high
          hash: cdf4f8e05166a384
          revision: 1
      effects:
        - kind: save_draft
          base: 0
          workflow: $fetching/1
          reason: Opened fetching
      graph:
        draft:
          revision: 1
          workflow: $fetching/1
  - turn:
      number: 2
      actor: tester
      action:
        kind: run_test
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $fetching/1
    outcome:
      state: test_and_repair
  - turn:
      number: 3
      actor: tester
      action:
        kind: proceed
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $fetching/1
      - port: runs.test
        question: 70d84a29728121fa
        answer:
          workflow_hash: cdf4f8e05166a384
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_4a6af0bfc305a2e4
              inputs: {}
              expected:
                status: 201
              actual:
                status: 201
              expected_calls:
                - method: POST
                  path: /orders
              calls:
                - method: POST
                  path: /orders
          pinned: [call]
      - port: workspace.needs
        question: 70d84a29728121fa
        answer: []
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer: {}
    outcome:
      state: review
      cards:
        - kind: test_result
          headline: 1 of 1 example gave the expected result.
          report:
            workflow_hash: cdf4f8e05166a384
            verdict: passed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_4a6af0bfc305a2e4
                inputs: {}
                expected:
                  status: 201
                actual:
                  status: 201
                expected_calls:
                  - method: POST
                    path: /orders
                calls:
                  - method: POST
                    path: /orders
            pinned: [call]
        - kind: summary
          title: fetching
          hash: cdf4f8e05166a384
          verdict: passed
          headline: 1 of 1 example gave the expected result.
          reads: []
          writes: ["POST https://shop.example/orders"]
          simulated: []
          unreached: []
          blockers: []
          needs_waiver: false
          steps: 2
workflows:
  fetching/1:
    name: fetching
    steps:
      - id: call
        kind: http
        method: POST
        url: https://shop.example/orders
      - id: result
        kind: output
        after: [call]
        values:
          status: "{{ call.status }}"
    examples:
      - expect:
          status: 201
        calls:
          - method: POST
            path: /orders
        replies:
          POST https://shop.example/orders:
            status: 201
end: true
