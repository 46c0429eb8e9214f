# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_a996173e7b61bf64
  workflow_id: wf_6cd586e1df9f8dc7
turns:
  - turn:
      number: 1
      actor: tester
      action:
        kind: send_goal
        goal: Keep the orders where amount is over 100
        examples:
          - inputs:
              orders:
                - id: 9
                  amount: 100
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
      - port: planner.analyse
        question: b9e0d1fff5ff1d4c
        failure: The model scripted is down.
        model_failed: true
    outcome:
      state: capability_check
      cards:
        - kind: user
          text: Keep the orders where amount is over 100
          examples:
            - inputs:
                orders:
                  - id: 9
                    amount: 100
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
        - kind: error
          title: The model gave no usable answer
          message: The model scripted is down.
          unchanged: The draft and your answers are as they were.
          next: Try again, or plan offline instead.
          model_failed: true
  - turn:
      number: 2
      actor: tester
      action:
        kind: send_goal
        goal: Keep the orders where amount is over 100
        examples:
          - inputs:
              orders:
                - id: 9
                  amount: 100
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
      - port: planner.analyse
        question: b9e0d1fff5ff1d4c
        answer:
          work:
            planner: scripted
            trace: [Checked the answer.]
            model_calls: 1
            input_tokens: 10
            output_tokens: 5
            milliseconds: 11
          message: Keep the big orders.
          requirements: [Keep the orders over 100]
    outcome:
      state: goal_analysis
      cards:
        - kind: user
          text: Keep the orders where amount is over 100
          examples:
            - inputs:
                orders:
                  - id: 9
                    amount: 100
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
        - kind: assistant_turn
          text: Keep the big orders.
          work:
            planner: scripted
            trace: [Checked the answer.]
            model_calls: 1
            input_tokens: 10
            output_tokens: 5
            milliseconds: 11
        - kind: form
          purpose: requirements
          goal: Keep the orders where amount is over 100
          requirements: [Keep the orders over 100]
          examples:
            - inputs:
                orders:
                  - id: 9
                    amount: 100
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
        - kind: notice
          text: Nothing is open and there is an example, so I went on to plan.
  - turn:
      number: 3
      actor: tester
      action:
        kind: submit_requirements
      automatic: true
    outcome:
      state: initial_plan
  - turn:
      number: 4
      actor: tester
      action:
        kind: proceed
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
      - port: planner.plan
        question: ecf98851de87dacb
        answer:
          work:
            planner: scripted
            trace: [Checked the answer.]
            model_calls: 1
            input_tokens: 10
            output_tokens: 5
            milliseconds: 80
          plan:
            workflow: $big-orders/1
            coverage:
              - requirement: Keep the orders over 100
                steps: [result]
      - port: workspace.resources
        question: 56a2509d374e9a4c
        answer: []
    outcome:
      state: resource_recommendation
      cards:
        - kind: assistant_turn
          text: I have a plan of 2 steps.
          work:
            planner: scripted
            trace: [Checked the answer.]
            model_calls: 1
            input_tokens: 10
            output_tokens: 5
            milliseconds: 80
      graph:
        draft: {}
        ghost: $big-orders/1
  - turn:
      number: 5
      actor: tester
      action:
        kind: confirm_resources
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
      - port: workspace.needs
        question: 56a2509d374e9a4c
        answer: []
    outcome:
      state: plan_approval
      cards:
        - kind: checkpoint
          revision: 0
          label: Before plan 1
          steps: 0
        - kind: plan
          version: 1
          hash: 7e6bb2e052aaba78
          title: Big orders
          coverage:
            - requirement: Keep the orders over 100
              steps: [result]
          assumptions: []
          left_out: []
          warnings: []
          needs_waiver: false
          needs: []
          changes: []
          downstream: []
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
          revision: 0
          label: Before plan 1
  - turn:
      number: 6
      actor: tester
      action:
        kind: approve_plan
        hash: 7e6bb2e052aaba78
        waive: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
    outcome:
      state: execution
      cards:
        - kind: decision
          text: Approved plan 1
          actor: tester
          hash: 7e6bb2e052aaba78
        - kind: change_set
          reason: Built plan 1
          summary: Added “keep_big”, “result”. Changed the workflow's name, title, goal, inputs, examples.
          changes:
            - kind: changed
              step: null
              title: Big orders
              fields:
                - path: name
                  before: untitled
                  after: big-orders
                - path: title
                  before: ""
                  after: Big orders
                - path: goal
                  before: ""
                  after: Keep the orders where amount is over 100
                - path: inputs.orders
                  after:
                    type: list
                - path: examples.0
                  after:
                    inputs:
                      orders:
                        - id: 9
                          amount: 100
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
          hash: 7e6bb2e052aaba78
          revision: 1
      effects:
        - kind: save_draft
          base: 0
          workflow: $big-orders/1
          reason: Built plan 1
      graph:
        draft:
          revision: 1
          workflow: $big-orders/1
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
          revision: 1
          workflow: $big-orders/1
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
          revision: 1
          workflow: $big-orders/1
      - port: runs.test
        question: 56a2509d374e9a4c
        answer:
          workflow_hash: 7e6bb2e052aaba78
          verdict: failed
          results:
            - index: 0
              name: Example 1
              verdict: failed
              run_id: test_ae436086a17b90d7
              inputs:
                orders:
                  - id: 9
                    amount: 100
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
                  - id: 9
                    amount: 100
                  - id: 2
                    amount: 150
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
                    - id: 9
                      amount: 100
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
                  message: big should have 2 items, but has 3.
                - path: big[0].id
                  expected: 2
                  actual: 9
                  message: big[0].id should be 2, but is 9.
                - path: big[0].amount
                  expected: 150
                  actual: 100
                  message: big[0].amount should be 150, but is 100.
                - path: big[1].id
                  expected: 3
                  actual: 2
                  message: big[1].id should be 3, but is 2.
                - path: big[1].amount
                  expected: 300
                  actual: 150
                  message: big[1].amount should be 300, but is 150.
              fault:
                code: wrong_output
                message: big should have 2 items, but has 3.
                step: result
                field: values.big
                name: big
    outcome:
      state: diagnose
      cards:
        - kind: test_result
          headline: 1 of 1 example failed.
          report:
            workflow_hash: 7e6bb2e052aaba78
            verdict: failed
            results:
              - index: 0
                name: Example 1
                verdict: failed
                run_id: test_ae436086a17b90d7
                inputs:
                  orders:
                    - id: 9
                      amount: 100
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
                    - id: 9
                      amount: 100
                    - id: 2
                      amount: 150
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
                      - id: 9
                        amount: 100
                      - id: 2
                        amount: 150
                      - id: 3
                        amount: 300
                    message: big should have 2 items, but has 3.
                  - path: big[0].id
                    expected: 2
                    actual: 9
                    message: big[0].id should be 2, but is 9.
                  - path: big[0].amount
                    expected: 150
                    actual: 100
                    message: big[0].amount should be 150, but is 100.
                  - path: big[1].id
                    expected: 3
                    actual: 2
                    message: big[1].id should be 3, but is 2.
                  - path: big[1].amount
                    expected: 300
                    actual: 150
                    message: big[1].amount should be 300, but is 150.
                fault:
                  code: wrong_output
                  message: big should have 2 items, but has 3.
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
          revision: 1
          workflow: $big-orders/1
      - port: runs.detail
        question: ed74d1b0c1360a23
        answer:
          run:
            run_id: test_ae436086a17b90d7
            workflow_id: wf_6cd586e1df9f8dc7
            workflow_name: big-orders
            is_test: true
            status: succeeded
            inputs:
              orders:
                - id: 9
                  amount: 100
                - id: 1
                  amount: 50
                - id: 2
                  amount: 150
                - id: 3
                  amount: 300
            outputs:
              big:
                - id: 9
                  amount: 100
                - id: 2
                  amount: 150
                - id: 3
                  amount: 300
            started_by: tester
            started_at: "2026-12-25T10:23:30.622534Z"
            finished_at: "2026-12-25T10:23:30.641479Z"
          steps:
            - step: keep_big
              status: succeeded
              name: test_ae436086a17b90d7/keep_big/1
              inputs:
                inputs.orders:
                  - id: 9
                    amount: 100
                  - id: 1
                    amount: 50
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
              outputs:
                rows:
                  - id: 9
                    amount: 100
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
                count: 3
              started_at: "2026-12-25T10:23:30.641141Z"
              milliseconds: 0.093
            - step: result
              status: succeeded
              name: test_ae436086a17b90d7/result/1
              inputs:
                keep_big.rows:
                  - id: 9
                    amount: 100
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
              outputs:
                big:
                  - id: 9
                    amount: 100
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
              started_at: "2026-12-25T10:23:30.641356Z"
              milliseconds: 0.017
      - port: planner.diagnose
        question: e0ff3c937722a6d6
        answer:
          work:
            planner: scripted
            trace: [Checked the answer.]
            model_calls: 1
            input_tokens: 10
            output_tokens: 5
            milliseconds: 8
          cause: 100 itself is not over 100.
          repaired: $big-orders/2
      - port: runs.trial
        question: cc65307c25215bcb
        answer:
          workflow_hash: 2cda8f36d48cd7fd
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_d724295b5076ad19
              inputs:
                orders:
                  - id: 9
                    amount: 100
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
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer: {}
    outcome:
      state: await_repair
      cards:
        - kind: assistant_turn
          text: 100 itself is not over 100.
          work:
            planner: scripted
            trace: [Checked the answer.]
            model_calls: 1
            input_tokens: 10
            output_tokens: 5
            milliseconds: 8
        - kind: change_set
          reason: A repair
          summary: Changed “keep_big” (operations).
          changes:
            - kind: changed
              step: keep_big
              title: keep_big
              fields:
                - path: operations.0.where.op
                  before: ">="
                  after: ">"
          risk: low
          hash: 2cda8f36d48cd7fd
          revision: null
          proof: passed
      graph:
        draft:
          revision: 1
          workflow: $big-orders/1
        ghost: $big-orders/2
  - turn:
      number: 10
      actor: tester
      action:
        kind: approve_repair
        hash: 2cda8f36d48cd7fd
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $big-orders/1
    outcome:
      state: test_and_repair
      cards:
        - kind: decision
          text: Approved the repair
          actor: tester
          hash: 2cda8f36d48cd7fd
        - kind: checkpoint
          revision: 1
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
                  before: ">="
                  after: ">"
          risk: low
          hash: 2cda8f36d48cd7fd
          revision: 2
      effects:
        - kind: checkpoint
          revision: 1
          label: Before a repair
        - kind: save_draft
          base: 1
          workflow: $big-orders/2
          reason: Repair
      graph:
        draft:
          revision: 2
          workflow: $big-orders/2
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
          revision: 2
          workflow: $big-orders/2
      - port: runs.test
        question: cc65307c25215bcb
        answer:
          workflow_hash: 2cda8f36d48cd7fd
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_41a8aebced96ed31
              inputs:
                orders:
                  - id: 9
                    amount: 100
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
        question: cc65307c25215bcb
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
            workflow_hash: 2cda8f36d48cd7fd
            verdict: passed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_41a8aebced96ed31
                inputs:
                  orders:
                    - id: 9
                      amount: 100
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
          title: Big orders
          hash: 2cda8f36d48cd7fd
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
    title: Big orders
    goal: Keep the orders where amount is over 100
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
            - id: 9
              amount: 100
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
    title: Big orders
    goal: Keep the orders where amount is over 100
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
            - id: 9
              amount: 100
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
