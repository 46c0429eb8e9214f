# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_aafdb280e0ed5fea
  workflow_id: wf_0a4f03d7e81dd1a9
turns:
  - turn:
      number: 1
      actor: local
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
          summary: Added “keep_big”, “result”. Changed the workflow's name, goal, inputs, examples.
          changes:
            - kind: changed
              step: null
              title: big-orders
              fields:
                - path: name
                  before: untitled
                  after: big-orders
                - path: goal
                  before: ""
                  after: Keep the orders of 100 or more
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
          hash: 67680fa5d9ae3bb0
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
      actor: local
      action:
        kind: fix
        examples:
          - inputs:
              orders:
                - id: 9
                  amount: 100
            expect:
              big:
                - id: 9
                  amount: 100
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $big-orders/1
    outcome:
      state: diagnose
      cards:
        - kind: change_set
          reason: Kept as an example
          summary: Changed the workflow's examples.
          changes:
            - kind: changed
              step: null
              title: big-orders
              fields:
                - path: examples.1
                  after:
                    inputs:
                      orders:
                        - id: 9
                          amount: 100
                    expect:
                      big:
                        - id: 9
                          amount: 100
          risk: low
          hash: ce134822423634be
          revision: 2
      effects:
        - kind: save_draft
          base: 1
          workflow: $big-orders/2
          reason: Kept as an example
      graph:
        draft:
          revision: 2
          workflow: $big-orders/2
  - turn:
      number: 3
      actor: local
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
        question: cfc54e4b9fd34921
        answer:
          workflow_hash: ce134822423634be
          verdict: failed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_808dc2b79abd89ea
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
            - index: 1
              name: Example 2
              verdict: failed
              run_id: test_ecaf0397efab4ae5
              inputs:
                orders:
                  - id: 9
                    amount: 100
              expected:
                big:
                  - id: 9
                    amount: 100
              actual:
                big: []
              mismatches:
                - path: big
                  expected:
                    - id: 9
                      amount: 100
                  actual: []
                  message: big should have 1 item, but has 0.
              fault:
                code: wrong_output
                message: big should have 1 item, but has 0.
                step: result
                field: values.big
                name: big
      - port: runs.detail
        question: 0a3a80c7885f21d5
        answer:
          run:
            run_id: test_ecaf0397efab4ae5
            workflow_id: wf_0a4f03d7e81dd1a9
            workflow_name: big-orders
            is_test: true
            status: succeeded
            inputs:
              orders:
                - id: 9
                  amount: 100
            outputs:
              big: []
            started_by: local
            started_at: "2026-12-25T10:45:59.906849Z"
            finished_at: "2026-12-25T10:45:59.933235Z"
          steps:
            - step: keep_big
              status: succeeded
              name: test_ecaf0397efab4ae5/keep_big/1
              inputs:
                inputs.orders:
                  - id: 9
                    amount: 100
              outputs:
                rows: []
                count: 0
              started_at: "2026-12-25T10:45:59.932819Z"
              milliseconds: 0.103
            - step: result
              status: succeeded
              name: test_ecaf0397efab4ae5/result/1
              inputs:
                keep_big.rows: []
              outputs:
                big: []
              started_at: "2026-12-25T10:45:59.933058Z"
              milliseconds: 0.019
      - port: planner.diagnose
        question: d754660bc22354fa
        answer:
          work:
            planner: relay
            trace: [Checked the answer.]
            model_calls: 1
            milliseconds: 8083
          cause: The filter keeps only amounts greater than 100, so an order of exactly 100 is dropped, although the goal asks for 100 or more.
          repaired: $big-orders/3
      - port: runs.trial
        question: 95f1b7fccfd7424e
        answer:
          workflow_hash: 2bff4ca502bd2545
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_c446b7bbf46a0756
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
            - index: 1
              name: Example 2
              verdict: passed
              run_id: test_7fddeb7415378db7
              inputs:
                orders:
                  - id: 9
                    amount: 100
              expected:
                big:
                  - id: 9
                    amount: 100
              actual:
                big:
                  - id: 9
                    amount: 100
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer: {}
    outcome:
      state: await_repair
      cards:
        - kind: test_result
          headline: 1 of 2 examples failed.
          report:
            workflow_hash: ce134822423634be
            verdict: failed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_808dc2b79abd89ea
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
              - index: 1
                name: Example 2
                verdict: failed
                run_id: test_ecaf0397efab4ae5
                inputs:
                  orders:
                    - id: 9
                      amount: 100
                expected:
                  big:
                    - id: 9
                      amount: 100
                actual:
                  big: []
                mismatches:
                  - path: big
                    expected:
                      - id: 9
                        amount: 100
                    actual: []
                    message: big should have 1 item, but has 0.
                fault:
                  code: wrong_output
                  message: big should have 1 item, but has 0.
                  step: result
                  field: values.big
                  name: big
        - kind: assistant_turn
          text: The filter keeps only amounts greater than 100, so an order of exactly 100 is dropped, although the goal asks for 100 or more.
          work:
            planner: relay
            trace: [Checked the answer.]
            model_calls: 1
            milliseconds: 8083
        - kind: change_set
          reason: A repair
          summary: Changed “keep_big” (operations).
          changes:
            - kind: changed
              step: keep_big
              title: keep_big
              fields:
                - path: operations.0.where.op
                  before: ">"
                  after: ">="
          risk: low
          hash: 2bff4ca502bd2545
          revision: null
          proof: passed
      graph:
        draft:
          revision: 2
          workflow: $big-orders/2
        ghost: $big-orders/3
  - turn:
      number: 4
      actor: local
      action:
        kind: approve_repair
        hash: 2bff4ca502bd2545
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 2
          workflow: $big-orders/2
    outcome:
      state: test_and_repair
      cards:
        - kind: decision
          text: Approved the repair
          actor: local
          hash: 2bff4ca502bd2545
        - kind: checkpoint
          revision: 2
          label: Before a repair
          steps: 2
        - kind: change_set
          reason: Repair
          summary: Changed “keep_big” (operations).
          changes:
            - kind: changed
              step: keep_big
              title: keep_big
              fields:
                - path: operations.0.where.op
                  before: ">"
                  after: ">="
          risk: low
          hash: 2bff4ca502bd2545
          revision: 3
      effects:
        - kind: checkpoint
          revision: 2
          label: Before a repair
        - kind: save_draft
          base: 2
          workflow: $big-orders/3
          reason: Repair
      graph:
        draft:
          revision: 3
          workflow: $big-orders/3
  - turn:
      number: 5
      actor: local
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
        question: 95f1b7fccfd7424e
        answer:
          workflow_hash: 2bff4ca502bd2545
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_01c4da7211277da0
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
            - index: 1
              name: Example 2
              verdict: passed
              run_id: test_05a5662e04b212bd
              inputs:
                orders:
                  - id: 9
                    amount: 100
              expected:
                big:
                  - id: 9
                    amount: 100
              actual:
                big:
                  - id: 9
                    amount: 100
      - port: workspace.needs
        question: 95f1b7fccfd7424e
        answer: []
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer: {}
    outcome:
      state: review
      cards:
        - kind: test_result
          headline: 2 of 2 examples gave the expected result.
          report:
            workflow_hash: 2bff4ca502bd2545
            verdict: passed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_01c4da7211277da0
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
              - index: 1
                name: Example 2
                verdict: passed
                run_id: test_05a5662e04b212bd
                inputs:
                  orders:
                    - id: 9
                      amount: 100
                expected:
                  big:
                    - id: 9
                      amount: 100
                actual:
                  big:
                    - id: 9
                      amount: 100
        - kind: summary
          title: big-orders
          hash: 2bff4ca502bd2545
          verdict: passed
          headline: 2 of 2 examples gave the expected result.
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
    goal: Keep the orders of 100 or more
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
  big-orders/2:
    name: big-orders
    goal: Keep the orders of 100 or more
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
      - inputs:
          orders:
            - id: 9
              amount: 100
        expect:
          big:
            - id: 9
              amount: 100
  big-orders/3:
    name: big-orders
    goal: Keep the orders of 100 or more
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
              op: ">="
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
      - inputs:
          orders:
            - id: 9
              amount: 100
        expect:
          big:
            - id: 9
              amount: 100
end: true
