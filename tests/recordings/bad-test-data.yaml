# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_b54a8d874a6d6a44
  workflow_id: wf_297b0d9ea97e47da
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
          summary: Added “keep_big”, “result”. Changed the workflow's name, inputs.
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
            - kind: added
              step: keep_big
              title: keep_big
            - kind: added
              step: result
              title: result
          risk: medium
          hash: 687c6f085a6d53ff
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
      state: await_testdata
      cards:
        - kind: form
          purpose: testdata
          inputs:
            - name: orders
              type: list
          outputs:
            - name: big
              type: any
  - turn:
      number: 3
      actor: tester
      action:
        kind: provide_testdata
        examples:
          - inputs:
              orders: 7
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $big-orders/1
    outcome:
      state: test_and_repair
      cards:
        - kind: user
          text: Test it on this
          examples:
            - inputs:
                orders: 7
        - kind: change_set
          reason: Test data
          summary: Changed the workflow's examples.
          changes:
            - kind: changed
              step: null
              title: big-orders
              fields:
                - path: examples.0
                  after:
                    inputs:
                      orders: 7
          risk: low
          hash: f4f254a90a140f71
          revision: 2
      effects:
        - kind: save_draft
          base: 1
          workflow: $big-orders/2
          reason: Test data
      graph:
        draft:
          revision: 2
          workflow: $big-orders/2
  - turn:
      number: 4
      actor: tester
      action:
        kind: proceed
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 2
          workflow: $big-orders/2
      - port: runs.test
        question: 9b5fe3f13e187817
        answer:
          workflow_hash: f4f254a90a140f71
          verdict: failed
          results:
            - index: 0
              name: Example 1
              verdict: failed
              run_id: null
              inputs:
                orders: 7
              expected: null
              actual: {}
              fault:
                code: bad_input
                message: The input 'orders' must be a list, but it is the number 7.
          unreached: [keep_big, result]
    outcome:
      state: await_testdata
      cards:
        - kind: test_result
          headline: 1 of 1 example failed.
          report:
            workflow_hash: f4f254a90a140f71
            verdict: failed
            results:
              - index: 0
                name: Example 1
                verdict: failed
                run_id: null
                inputs:
                  orders: 7
                expected: null
                actual: {}
                fault:
                  code: bad_input
                  message: The input 'orders' must be a list, but it is the number 7.
            unreached: [keep_big, result]
        - kind: error
          title: The test data does not fit
          message: The input 'orders' must be a list, but it is the number 7.
          faults:
            - code: bad_input
              message: The input 'orders' must be a list, but it is the number 7.
          unchanged: The workflow is untouched, and your values are kept.
          next: Correct the test data, and run the test again.
        - kind: form
          purpose: testdata
          inputs:
            - name: orders
              type: list
          outputs:
            - name: big
              type: any
          examples:
            - inputs:
                orders: 7
  - turn:
      number: 5
      actor: tester
      action:
        kind: provide_testdata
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
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 2
          workflow: $big-orders/2
    outcome:
      state: test_and_repair
      cards:
        - kind: user
          text: Test it on this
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
        - kind: change_set
          reason: Test data
          summary: Changed the workflow's examples.
          changes:
            - kind: changed
              step: null
              title: big-orders
              fields:
                - path: examples.0.inputs.orders
                  before: 7
                  after:
                    - id: 1
                      amount: 50
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
                - path: examples.0.expect
                  after:
                    big:
                      - id: 2
                        amount: 150
                      - id: 3
                        amount: 300
          risk: low
          hash: f8dec7050496846b
          revision: 3
      effects:
        - kind: save_draft
          base: 2
          workflow: $big-orders/3
          reason: Test data
      graph:
        draft:
          revision: 3
          workflow: $big-orders/3
  - turn:
      number: 6
      actor: tester
      action:
        kind: proceed
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 3
          workflow: $big-orders/3
      - port: runs.test
        question: 766b3e69d0df249e
        answer:
          workflow_hash: f8dec7050496846b
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_20f5150eae6d6509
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
                run_id: test_20f5150eae6d6509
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
  big-orders/2:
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
          orders: 7
  big-orders/3:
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
