# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_6a9aa631b26f62eb
  workflow_id: wf_38811b058b79ada0
turns:
  - turn:
      number: 1
      actor: tester
      action:
        kind: send_goal
        goal: Keep the orders where amount is over 100
    asks:
      - port: planner.analyse
        question: f05069f808156e68
        answer:
          work:
            planner: offline
            trace: [Understood 1 of 1 clauses.]
            milliseconds: 63
          requirements: [Keep the orders where amount is over 100]
          inputs:
            - name: csv
          outputs:
            - name: rows
              type: list
    outcome:
      state: goal_analysis
      cards:
        - kind: user
          text: Keep the orders where amount is over 100
        - kind: assistant_turn
          text: I read 1 requirement in your goal. With an example, I can prove what I build.
          work:
            planner: offline
            trace: [Understood 1 of 1 clauses.]
            milliseconds: 63
        - kind: form
          purpose: requirements
          goal: Keep the orders where amount is over 100
          requirements: [Keep the orders where amount is over 100]
          inputs:
            - name: csv
          outputs:
            - name: rows
              type: list
  - turn:
      number: 2
      actor: tester
      action:
        kind: submit_requirements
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
    outcome:
      state: initial_plan
      cards:
        - kind: user
          text: Make a plan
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
  - turn:
      number: 3
      actor: tester
      action:
        kind: proceed
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
      - port: planner.plan
        question: 2f069c3775d93f34
        answer:
          work:
            planner: offline
            trace:
              - Understood 1 of 1 clauses.
              - "Readings tried on the examples: 1. Readings that fit: 1."
            milliseconds: 41
          plan:
            workflow: $keep-amount-over-100/1
            coverage:
              - requirement: Keep the orders where amount is over 100
                steps: [keep_by_amount]
      - port: workspace.resources
        question: a3a1f69b5a73ed7c
        answer: []
    outcome:
      state: resource_recommendation
      cards:
        - kind: assistant_turn
          text: I have a plan of 2 steps.
          work:
            planner: offline
            trace:
              - Understood 1 of 1 clauses.
              - "Readings tried on the examples: 1. Readings that fit: 1."
            milliseconds: 41
      graph:
        draft: {}
        ghost: $keep-amount-over-100/1
  - turn:
      number: 4
      actor: tester
      action:
        kind: confirm_resources
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
      - port: workspace.needs
        question: a3a1f69b5a73ed7c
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
          hash: edfe4258c67a3d8c
          title: Keep rows where amount is over 100
          coverage:
            - requirement: Keep the orders where amount is over 100
              steps: [keep_by_amount]
          assumptions: []
          left_out: []
          warnings: []
          needs_waiver: false
          needs: []
          changes: []
          downstream: []
          steps:
            - id: keep_by_amount
              kind: table
              title: Keep rows where amount is over 100
              writes: false
            - id: output
              kind: output
              title: Give the result
              writes: false
      effects:
        - kind: checkpoint
          revision: 0
          label: Before plan 1
  - turn:
      number: 5
      actor: tester
      action:
        kind: approve_plan
        hash: edfe4258c67a3d8c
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
          hash: edfe4258c67a3d8c
        - kind: change_set
          reason: Built plan 1
          summary: Added “Keep rows where amount is over 100”, “Give the result”. Changed the workflow's name, title, goal, inputs, examples.
          changes:
            - kind: changed
              step: null
              title: Keep rows where amount is over 100
              fields:
                - path: name
                  before: untitled
                  after: keep-amount-over-100
                - path: title
                  before: ""
                  after: Keep rows where amount is over 100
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
              step: keep_by_amount
              title: Keep rows where amount is over 100
            - kind: added
              step: output
              title: Give the result
          risk: medium
          hash: edfe4258c67a3d8c
          revision: 1
      effects:
        - kind: save_draft
          base: 0
          workflow: $keep-amount-over-100/1
          reason: Built plan 1
      graph:
        draft:
          revision: 1
          workflow: $keep-amount-over-100/1
  - turn:
      number: 6
      actor: tester
      action:
        kind: run_test
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $keep-amount-over-100/1
    outcome:
      state: test_and_repair
  - turn:
      number: 7
      actor: tester
      action:
        kind: proceed
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $keep-amount-over-100/1
      - port: runs.test
        question: a3a1f69b5a73ed7c
        answer:
          workflow_hash: edfe4258c67a3d8c
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_f0d2c2ee6d8fe09a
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
        question: a3a1f69b5a73ed7c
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
            workflow_hash: edfe4258c67a3d8c
            verdict: passed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_f0d2c2ee6d8fe09a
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
          title: Keep rows where amount is over 100
          hash: edfe4258c67a3d8c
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
      number: 8
      actor: tester
      action:
        kind: keep_draft
    outcome:
      state: governance_feedback
      cards:
        - kind: decision
          text: Kept the draft
          actor: tester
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
          workflow: $keep-amount-over-100/1
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer: {}
      - port: workspace.skill
        question: d780445fb31fa87b
    outcome:
      state: await_learning
      cards:
        - kind: build_learning
          name: keep-amount-over-100
          saved_version: null
          parameters:
            - name: amount_over
              type: number
              value: 100
              said: "100"
              start: 37
          steps: 2
          examples: 1
  - turn:
      number: 10
      actor: tester
      action:
        kind: skip_learning
    outcome:
      state: complete
      cards:
        - kind: decision
          text: Saved no skill
          actor: tester
workflows:
  keep-amount-over-100/1:
    name: keep-amount-over-100
    title: Keep rows where amount is over 100
    goal: Keep the orders where amount is over 100
    inputs:
      orders:
        type: list
    steps:
      - id: keep_by_amount
        kind: table
        title: Keep rows where amount is over 100
        rows: "{{ inputs.orders }}"
        operations:
          - op: filter
            where:
              left: "{{ row.amount }}"
              op: ">"
              right: 100
      - id: output
        kind: output
        title: Give the result
        after: [keep_by_amount]
        values:
          big: "{{ keep_by_amount.rows }}"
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
