# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_d1bea532df5b6933
  workflow_id: wf_2d4059758db978f4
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
        question: 516a0d9c5a905441
        answer:
          work:
            planner: offline
            trace:
              - Understood 1 of 1 clauses.
              - "Readings tried on the examples: 1. Readings that fit: 1."
            milliseconds: 35
          requirements: [Keep the orders where amount is over 100]
          inputs:
            - name: orders
              type: list
          outputs:
            - name: big
              type: any
    outcome:
      state: goal_analysis
      cards:
        - kind: user
          text: Keep the orders where amount is over 100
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
        - kind: assistant_turn
          text: I read 1 requirement in your goal.
          work:
            planner: offline
            trace:
              - Understood 1 of 1 clauses.
              - "Readings tried on the examples: 1. Readings that fit: 1."
            milliseconds: 35
        - kind: form
          purpose: requirements
          goal: Keep the orders where amount is over 100
          requirements: [Keep the orders where amount is over 100]
          inputs:
            - name: orders
              type: list
          outputs:
            - name: big
              type: any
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
        - kind: notice
          text: Nothing is open and there is an example, so I went on to plan.
  - turn:
      number: 2
      actor: tester
      action:
        kind: submit_requirements
      automatic: true
    outcome:
      state: initial_plan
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
            milliseconds: 13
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
            milliseconds: 13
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
        kind: say
        text: Make it 250, not 100
    asks:
      - port: planner.interpret
        question: dd2ed09e70df4c7d
        answer:
          kind: change
          work:
            planner: offline
    outcome:
      state: plan_approval
      cards:
        - kind: user
          text: Make it 250, not 100
  - turn:
      number: 6
      actor: tester
      action:
        kind: revise
        request: Make it 250, not 100
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
    outcome:
      state: initial_plan
  - turn:
      number: 7
      actor: tester
      action:
        kind: proceed
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
      - port: planner.change
        question: 92dd85499ed2afb2
        answer:
          work:
            planner: offline
            trace: ["Made the change, and checked the workflow."]
            milliseconds: 3
          plan:
            workflow: $keep-amount-over-100/2
            coverage:
              - requirement: Make it 250, not 100
                steps: [keep_by_amount]
      - port: workspace.resources
        question: ed7e1168cdb6b85d
        answer: []
    outcome:
      state: resource_recommendation
      cards:
        - kind: assistant_turn
          text: I have a plan of 2 steps.
          work:
            planner: offline
            trace: ["Made the change, and checked the workflow."]
            milliseconds: 3
      graph:
        draft: {}
        ghost: $keep-amount-over-100/2
  - turn:
      number: 8
      actor: tester
      action:
        kind: confirm_resources
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
      - port: workspace.needs
        question: ed7e1168cdb6b85d
        answer: []
    outcome:
      state: plan_approval
      cards:
        - kind: checkpoint
          revision: 0
          label: Before plan 2
          steps: 0
        - kind: plan
          version: 2
          hash: e4196ad62e17301e
          title: Keep rows where amount is over 100
          coverage:
            - requirement: Keep the orders where amount is over 100
              steps: [keep_by_amount]
            - requirement: Make it 250, not 100
              steps: [keep_by_amount]
          assumptions: []
          left_out: []
          warnings: []
          needs_waiver: false
          needs: []
          changes:
            - kind: changed
              step: keep_by_amount
              title: Keep rows where amount is over 250
              fields:
                - path: title
                  before: Keep rows where amount is over 100
                  after: Keep rows where amount is over 250
                - path: operations.0.where.right
                  before: 100
                  after: 250
          downstream: [output]
          steps:
            - id: keep_by_amount
              kind: table
              title: Keep rows where amount is over 250
              writes: false
            - id: output
              kind: output
              title: Give the result
              writes: false
      effects:
        - kind: checkpoint
          revision: 0
          label: Before plan 2
  - turn:
      number: 9
      actor: tester
      action:
        kind: say
        text: What does it do?
    asks:
      - port: planner.interpret
        question: 237666a470fea3d0
        answer:
          kind: question
          work:
            planner: offline
            trace: [Answered from the workflow itself.]
          reply: "It takes orders, and gives big. Its steps: Keep rows where amount is over 250."
    outcome:
      state: plan_approval
      cards:
        - kind: user
          text: What does it do?
        - kind: assistant_turn
          text: "It takes orders, and gives big. Its steps: Keep rows where amount is over 250."
          work:
            planner: offline
            trace: [Answered from the workflow itself.]
  - turn:
      number: 10
      actor: tester
      action:
        kind: discard
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
    outcome:
      state: goal_analysis
      cards:
        - kind: decision
          text: Discarded plan 2
          actor: tester
        - kind: form
          purpose: requirements
          goal: Keep the orders where amount is over 100
          requirements: [Keep the orders where amount is over 100]
          inputs:
            - name: orders
              type: list
          outputs:
            - name: big
              type: any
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
      graph:
        draft: {}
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
  keep-amount-over-100/2:
    name: keep-amount-over-100
    title: Keep rows where amount is over 100
    goal: Keep the orders where amount is over 100
    inputs:
      orders:
        type: list
    steps:
      - id: keep_by_amount
        kind: table
        title: Keep rows where amount is over 250
        rows: "{{ inputs.orders }}"
        operations:
          - op: filter
            where:
              left: "{{ row.amount }}"
              op: ">"
              right: 250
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
