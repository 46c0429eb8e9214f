# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_5d30e589f8272ba7
  workflow_id: wf_a5d9c9beb2e4c525
turns:
  - turn:
      number: 1
      actor: tester
      action:
        kind: open_workflow
        workflow: $big-orders/1
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
    outcome:
      state: execution
      cards:
        - kind: change_set
          reason: Opened big-orders
          summary: Added “keep_big”, “result”. Changed the workflow's name, inputs, examples.
          changes:
            - kind: changed
              step: null
              title: big-orders
              fields:
                - path: name
                  before: untitled
                  after: big-orders
                - path: inputs.orders
                  after:
                    type: list
                - path: examples.0
                  after:
                    inputs:
                      orders:
                        - id: 1
                          amount: 50
                        - id: 2
                          amount: 150
                        - id: 3
                          amount: 300
                    expect:
                      big:
                        - id: 2
                          amount: 150
                        - id: 3
                          amount: 300
            - kind: added
              step: keep_big
              title: keep_big
            - kind: added
              step: result
              title: result
          risk: medium
          hash: f8dec7050496846b
          revision: 1
      effects:
        - kind: save_draft
          base: 0
          workflow: $big-orders/1
          reason: Opened big-orders
      graph:
        draft:
          revision: 1
          workflow: $big-orders/1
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
          workflow: $big-orders/1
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
          workflow: $big-orders/1
      - port: runs.test
        question: 766b3e69d0df249e
        answer:
          workflow_hash: f8dec7050496846b
          verdict: ran
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_1af98d29af5b863c
              inputs:
                orders:
                  - id: 1
                    amount: 50
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
              expected:
                big:
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
              actual:
                big:
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
      - port: workspace.needs
        question: 766b3e69d0df249e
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
            workflow_hash: f8dec7050496846b
            verdict: passed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_1af98d29af5b863c
                inputs:
                  orders:
                    - id: 1
                      amount: 50
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
                expected:
                  big:
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
                actual:
                  big:
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
        - kind: summary
          title: big-orders
          hash: f8dec7050496846b
          verdict: passed
          headline: 1 of 1 example gave the expected result.
          reads: []
          writes: []
          simulated: []
          unreached: []
          blockers: []
          needs_waiver: false
          steps: 2
workflows:
  big-orders/1:
    name: big-orders
    inputs:
      orders:
        type: list
    steps:
      - id: keep_big
        kind: table
        rows: "{{ inputs.orders }}"
        operations:
          - op: filter
            where:
              left: "{{ row.amount }}"
              op: ">"
              right: 100
      - id: result
        kind: output
        after: [keep_big]
        values:
          big: "{{ keep_big.rows }}"
    examples:
      - inputs:
          orders:
            - id: 1
              amount: 50
            - id: 2
              amount: 150
            - id: 3
              amount: 300
        expect:
          big:
            - id: 2
              amount: 150
            - id: 3
              amount: 300
end: true
