# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_33aff3366be72bb0
  workflow_id: wf_76bd9d8d30798730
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
        kind: say
        text: Make it 250, not 100
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $big-orders/1
      - port: planner.interpret
        question: 7436f383ef9f6ff7
        answer:
          kind: change
          work:
            planner: offline
    outcome:
      state: execution
      cards:
        - kind: user
          text: Make it 250, not 100
  - turn:
      number: 3
      actor: tester
      action:
        kind: continue_adjusting
        request: Make it 250, not 100
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $big-orders/1
    outcome:
      state: impact_analysis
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
          revision: 1
          workflow: $big-orders/1
      - port: planner.change
        question: 8d2f4c1fd78613ae
        answer:
          work:
            planner: offline
            trace: ["Made the change, and checked the workflow."]
            milliseconds: 1
          plan:
            workflow: $big-orders/2
            coverage:
              - requirement: Make it 250, not 100
                steps: [keep_big]
      - port: workspace.resources
        question: beac964dadfcea2a
        answer: []
    outcome:
      state: resource_recommendation
      cards:
        - kind: assistant_turn
          text: I have a plan of 2 steps.
          work:
            planner: offline
            trace: ["Made the change, and checked the workflow."]
            milliseconds: 1
      graph:
        draft:
          revision: 1
          workflow: $big-orders/1
        ghost: $big-orders/2
  - turn:
      number: 5
      actor: tester
      action:
        kind: confirm_resources
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $big-orders/1
      - port: workspace.needs
        question: beac964dadfcea2a
        answer: []
    outcome:
      state: plan_approval
      cards:
        - kind: checkpoint
          revision: 1
          label: Before plan 1
          steps: 2
        - kind: plan
          version: 1
          hash: 60623110f1722f48
          title: big-orders
          coverage:
            - requirement: Make it 250, not 100
              steps: [keep_big]
          assumptions: []
          left_out: []
          warnings: []
          needs_waiver: false
          needs: []
          changes:
            - kind: changed
              step: keep_big
              title: keep_big
              fields:
                - path: operations.0.where.right
                  before: 100
                  after: 250
          downstream: [result]
          steps:
            - id: keep_big
              kind: table
              title: keep_big
              writes: false
            - id: result
              kind: output
              title: result
              writes: false
      effects:
        - kind: checkpoint
          revision: 1
          label: Before plan 1
  - turn:
      number: 6
      actor: tester
      action:
        kind: approve_plan
        hash: 60623110f1722f48
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $big-orders/1
    outcome:
      state: execution
      cards:
        - kind: decision
          text: Approved plan 1
          actor: tester
          hash: 60623110f1722f48
        - kind: change_set
          reason: Make it 250, not 100
          summary: Changed “keep_big” (operations).
          changes:
            - kind: changed
              step: keep_big
              title: keep_big
              fields:
                - path: operations.0.where.right
                  before: 100
                  after: 250
          risk: low
          hash: 60623110f1722f48
          revision: 2
      effects:
        - kind: save_draft
          base: 1
          workflow: $big-orders/2
          reason: Make it 250, not 100
      graph:
        draft:
          revision: 2
          workflow: $big-orders/2
  - turn:
      number: 7
      actor: tester
      action:
        kind: run_test
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 2
          workflow: $big-orders/2
    outcome:
      state: test_and_repair
  - turn:
      number: 8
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
        question: beac964dadfcea2a
        answer:
          workflow_hash: 60623110f1722f48
          verdict: failed
          results:
            - index: 0
              name: Example 1
              verdict: failed
              run_id: test_5a44e757acbed4bf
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
                  - id: 3
                    amount: 300
              mismatches:
                - path: big
                  expected:
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
                  actual:
                    - id: 3
                      amount: 300
                  message: big should have 2 items, but has 1.
                - path: big[0].id
                  expected: 2
                  actual: 3
                  message: big[0].id should be 2, but is 3.
                - path: big[0].amount
                  expected: 150
                  actual: 300
                  message: big[0].amount should be 150, but is 300.
              fault:
                code: wrong_output
                message: big should have 2 items, but has 1.
                step: result
                field: values.big
                name: big
    outcome:
      state: diagnose
      cards:
        - kind: test_result
          headline: 1 of 1 example failed.
          report:
            workflow_hash: 60623110f1722f48
            verdict: failed
            results:
              - index: 0
                name: Example 1
                verdict: failed
                run_id: test_5a44e757acbed4bf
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
                    - id: 3
                      amount: 300
                mismatches:
                  - path: big
                    expected:
                      - id: 2
                        amount: 150
                      - id: 3
                        amount: 300
                    actual:
                      - id: 3
                        amount: 300
                    message: big should have 2 items, but has 1.
                  - path: big[0].id
                    expected: 2
                    actual: 3
                    message: big[0].id should be 2, but is 3.
                  - path: big[0].amount
                    expected: 150
                    actual: 300
                    message: big[0].amount should be 150, but is 300.
                fault:
                  code: wrong_output
                  message: big should have 2 items, but has 1.
                  step: result
                  field: values.big
                  name: big
  - turn:
      number: 9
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
    outcome:
      state: await_repair
      cards:
        - kind: change_set
          reason: The change gives other results than your examples expect
          summary: Changed the workflow's examples.
          changes:
            - kind: changed
              step: null
              title: big-orders
              fields:
                - path: examples.0.expect.big
                  before:
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
                  after:
                    - id: 3
                      amount: 300
          risk: high
          hash: b4c5c2958069cafc
          revision: null
        - kind: notice
          text: Are the new results right? If not, look for a repair, or revert.
      graph:
        draft:
          revision: 2
          workflow: $big-orders/2
        ghost: $big-orders/3
  - turn:
      number: 10
      actor: tester
      action:
        kind: accept_outputs
        hash: b4c5c2958069cafc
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
          text: Accepted the new results
          actor: tester
          hash: b4c5c2958069cafc
        - kind: change_set
          reason: New expectations
          summary: Changed the workflow's examples.
          changes:
            - kind: changed
              step: null
              title: big-orders
              fields:
                - path: examples.0.expect.big
                  before:
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
                  after:
                    - id: 3
                      amount: 300
          risk: high
          hash: b4c5c2958069cafc
          revision: 3
      effects:
        - kind: save_draft
          base: 2
          workflow: $big-orders/3
          reason: New expectations
      graph:
        draft:
          revision: 3
          workflow: $big-orders/3
  - turn:
      number: 11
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
        question: ac6401ef1533e524
        answer:
          workflow_hash: b4c5c2958069cafc
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_86160306ad524682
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
                  - id: 3
                    amount: 300
              actual:
                big:
                  - id: 3
                    amount: 300
      - port: workspace.needs
        question: ac6401ef1533e524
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
            workflow_hash: b4c5c2958069cafc
            verdict: passed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_86160306ad524682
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
                    - id: 3
                      amount: 300
                actual:
                  big:
                    - id: 3
                      amount: 300
        - kind: summary
          title: big-orders
          hash: b4c5c2958069cafc
          verdict: passed
          headline: 1 of 1 example gave the expected result.
          reads: []
          writes: []
          simulated: []
          unreached: []
          blockers: []
          needs_waiver: false
          steps: 2
  - turn:
      number: 12
      actor: tester
      action:
        kind: revert
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 3
          workflow: $big-orders/3
      - port: workspace.revision
        question: 080a9ed428559ef6
        answer:
          revision: 1
          workflow: $big-orders/1
    outcome:
      state: reverted
      epoch: 1
      cards:
        - kind: decision
          text: Reverted
          actor: tester
        - kind: change_set
          reason: Reverted to the checkpoint
          summary: Changed the workflow's examples, “keep_big” (operations).
          changes:
            - kind: changed
              step: null
              title: big-orders
              fields:
                - path: examples.0.expect.big
                  before:
                    - id: 3
                      amount: 300
                  after:
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
            - kind: changed
              step: keep_big
              title: keep_big
              fields:
                - path: operations.0.where.right
                  before: 250
                  after: 100
          risk: high
          hash: f8dec7050496846b
          revision: 4
      effects:
        - kind: save_draft
          base: 3
          workflow: $big-orders/1
          reason: Reverted to the checkpoint
      graph:
        draft:
          revision: 4
          workflow: $big-orders/1
  - turn:
      number: 13
      actor: tester
      action:
        kind: redo
    asks:
      - port: workspace.revision
        question: 06d033ece6645de5
        answer:
          revision: 3
          workflow: $big-orders/3
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 4
          workflow: $big-orders/1
    outcome:
      state: execution
      epoch: 1
      cards:
        - kind: decision
          text: Brought it back
          actor: tester
          hash: b4c5c2958069cafc
        - kind: change_set
          reason: Redone
          summary: Changed the workflow's examples, “keep_big” (operations).
          changes:
            - kind: changed
              step: null
              title: big-orders
              fields:
                - path: examples.0.expect.big
                  before:
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
                  after:
                    - id: 3
                      amount: 300
            - kind: changed
              step: keep_big
              title: keep_big
              fields:
                - path: operations.0.where.right
                  before: 100
                  after: 250
          risk: high
          hash: b4c5c2958069cafc
          revision: 5
      effects:
        - kind: save_draft
          base: 4
          workflow: $big-orders/3
          reason: Redone
      graph:
        draft:
          revision: 5
          workflow: $big-orders/3
  - turn:
      number: 14
      actor: tester
      action:
        kind: run_test
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 5
          workflow: $big-orders/3
    outcome:
      state: test_and_repair
      epoch: 1
  - turn:
      number: 15
      actor: tester
      action:
        kind: proceed
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 5
          workflow: $big-orders/3
      - port: runs.test
        question: ac6401ef1533e524
        answer:
          workflow_hash: b4c5c2958069cafc
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_74da4990061f9f42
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
                  - id: 3
                    amount: 300
              actual:
                big:
                  - id: 3
                    amount: 300
      - port: workspace.needs
        question: ac6401ef1533e524
        answer: []
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer: {}
    outcome:
      state: review
      epoch: 1
      cards:
        - kind: test_result
          headline: 1 of 1 example gave the expected result.
          report:
            workflow_hash: b4c5c2958069cafc
            verdict: passed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_74da4990061f9f42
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
                    - id: 3
                      amount: 300
                actual:
                  big:
                    - id: 3
                      amount: 300
        - kind: summary
          title: big-orders
          hash: b4c5c2958069cafc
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
              right: 250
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
              right: 250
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
            - id: 3
              amount: 300
end: true
