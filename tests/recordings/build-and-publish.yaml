# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_6e567906dc25469c
  workflow_id: wf_780a0fa369a0ab70
turns:
  - turn:
      number: 1
      actor: tester
      action:
        kind: send_goal
        goal: Drop the refunded orders, total the amount per region, highest first
        examples:
          - inputs:
              orders: |-
                order,region,amount,status
                1,East,10,paid
                2,West,30,paid
                3,East,5.5,paid
                4,East,99,refunded
            expect:
              totals:
                - region: West
                  total: 30
                - region: East
                  total: 15.5
    asks:
      - port: planner.analyse
        question: 538fb823e0ab2aea
        answer:
          work:
            planner: offline
            trace:
              - Understood 3 of 3 clauses.
              - "Readings tried on the examples: 1. Readings that fit: 1."
            milliseconds: 388
          requirements: [Drop the refunded orders, Total the amount per region, Highest first]
          inputs:
            - name: orders
          outputs:
            - name: totals
              type: any
    outcome:
      state: goal_analysis
      cards:
        - kind: user
          text: Drop the refunded orders, total the amount per region, highest first
          examples:
            - inputs:
                orders: |-
                  order,region,amount,status
                  1,East,10,paid
                  2,West,30,paid
                  3,East,5.5,paid
                  4,East,99,refunded
              expect:
                totals:
                  - region: West
                    total: 30
                  - region: East
                    total: 15.5
        - kind: assistant_turn
          text: I read 3 requirements in your goal.
          work:
            planner: offline
            trace:
              - Understood 3 of 3 clauses.
              - "Readings tried on the examples: 1. Readings that fit: 1."
            milliseconds: 388
        - kind: form
          purpose: requirements
          goal: Drop the refunded orders, total the amount per region, highest first
          requirements: [Drop the refunded orders, Total the amount per region, Highest first]
          inputs:
            - name: orders
          outputs:
            - name: totals
              type: any
          examples:
            - inputs:
                orders: |-
                  order,region,amount,status
                  1,East,10,paid
                  2,West,30,paid
                  3,East,5.5,paid
                  4,East,99,refunded
              expect:
                totals:
                  - region: West
                    total: 30
                  - region: East
                    total: 15.5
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
        question: afed36525ed94cf4
        answer:
          work:
            planner: offline
            trace:
              - Understood 3 of 3 clauses.
              - "Readings tried on the examples: 1. Readings that fit: 1."
            milliseconds: 115
          plan:
            workflow: $total-amount-per-region/1
            coverage:
              - requirement: Drop the refunded orders
                steps: [drop_refunded]
              - requirement: Total the amount per region
                steps: [total_per_region]
              - requirement: Highest first
                steps: [sort_by_total]
            assumptions: [Capitals do not matter when text is compared.]
      - port: workspace.resources
        question: feeecefa0c017bed
        answer: []
    outcome:
      state: resource_recommendation
      cards:
        - kind: assistant_turn
          text: I have a plan of 5 steps.
          work:
            planner: offline
            trace:
              - Understood 3 of 3 clauses.
              - "Readings tried on the examples: 1. Readings that fit: 1."
            milliseconds: 115
      graph:
        draft: {}
        ghost: $total-amount-per-region/1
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
        question: feeecefa0c017bed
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
          hash: d6700af4d031e0ab
          title: Total amount per region
          coverage:
            - requirement: Drop the refunded orders
              steps: [drop_refunded]
            - requirement: Total the amount per region
              steps: [total_per_region]
            - requirement: Highest first
              steps: [sort_by_total]
          assumptions: [Capitals do not matter when text is compared.]
          left_out: []
          warnings: []
          needs_waiver: false
          needs: []
          changes: []
          downstream: []
          steps:
            - id: read_orders
              kind: parse
              title: Read the orders
              writes: false
            - id: drop_refunded
              kind: table
              title: Drop rows where status is refunded
              writes: false
            - id: total_per_region
              kind: table
              title: Total amount per region
              writes: false
            - id: sort_by_total
              kind: table
              title: Sort by total, descending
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
        hash: d6700af4d031e0ab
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
          hash: d6700af4d031e0ab
        - kind: change_set
          reason: Built plan 1
          summary: Added “Read the orders”, “Drop rows where status is refunded”, “Total amount per region”, “Sort by total, descending”, “Give the result”. Changed the workflow's name, title, goal, inputs, examples.
          changes:
            - kind: changed
              step: null
              title: Total amount per region
              fields:
                - path: name
                  before: untitled
                  after: total-amount-per-region
                - path: title
                  before: ""
                  after: Total amount per region
                - path: goal
                  before: ""
                  after: Drop the refunded orders, total the amount per region, highest first
                - path: inputs.orders
                  after: {}
                - path: examples.0
                  after:
                    inputs:
                      orders: |-
                        order,region,amount,status
                        1,East,10,paid
                        2,West,30,paid
                        3,East,5.5,paid
                        4,East,99,refunded
                    expect:
                      totals:
                        - region: West
                          total: 30
                        - region: East
                          total: 15.5
            - kind: added
              step: read_orders
              title: Read the orders
            - kind: added
              step: drop_refunded
              title: Drop rows where status is refunded
            - kind: added
              step: total_per_region
              title: Total amount per region
            - kind: added
              step: sort_by_total
              title: Sort by total, descending
            - kind: added
              step: output
              title: Give the result
          risk: medium
          hash: d6700af4d031e0ab
          revision: 1
      effects:
        - kind: save_draft
          base: 0
          workflow: $total-amount-per-region/1
          reason: Built plan 1
      graph:
        draft:
          revision: 1
          workflow: $total-amount-per-region/1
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
          workflow: $total-amount-per-region/1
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
          workflow: $total-amount-per-region/1
      - port: runs.test
        question: feeecefa0c017bed
        answer:
          workflow_hash: d6700af4d031e0ab
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_edc5076b196c7fbc
              inputs:
                orders: |-
                  order,region,amount,status
                  1,East,10,paid
                  2,West,30,paid
                  3,East,5.5,paid
                  4,East,99,refunded
              expected:
                totals:
                  - region: West
                    total: 30
                  - region: East
                    total: 15.5
              actual:
                totals:
                  - region: West
                    total: 30
                  - region: East
                    total: 15.5
      - port: workspace.needs
        question: feeecefa0c017bed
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
            workflow_hash: d6700af4d031e0ab
            verdict: passed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_edc5076b196c7fbc
                inputs:
                  orders: |-
                    order,region,amount,status
                    1,East,10,paid
                    2,West,30,paid
                    3,East,5.5,paid
                    4,East,99,refunded
                expected:
                  totals:
                    - region: West
                      total: 30
                    - region: East
                      total: 15.5
                actual:
                  totals:
                    - region: West
                      total: 30
                    - region: East
                      total: 15.5
        - kind: summary
          title: Total amount per region
          hash: d6700af4d031e0ab
          verdict: passed
          headline: 1 of 1 example gave the expected result.
          reads: []
          writes: []
          simulated: []
          unreached: []
          blockers: []
          needs_waiver: false
          steps: 5
  - turn:
      number: 8
      actor: tester
      action:
        kind: publish_workflow
        hash: d6700af4d031e0ab
    outcome:
      state: publish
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
          workflow: $total-amount-per-region/1
      - port: workspace.needs
        question: feeecefa0c017bed
        answer: []
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer: {}
      - port: workspace.versions
        question: 4f53cda18c2baa0c
        answer: []
    outcome:
      state: governance_feedback
      cards:
        - kind: publish
          workflow_id: wf_780a0fa369a0ab70
          name: total-amount-per-region
          version: 1
          hash: d6700af4d031e0ab
          verdict: passed
          waiver: null
      effects:
        - kind: publish
          number: 1
          revision: 1
          verdict: passed
          waiver: null
  - turn:
      number: 10
      actor: tester
      action:
        kind: proceed
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $total-amount-per-region/1
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer: {}
      - port: workspace.skill
        question: f335b8058ddceee4
    outcome:
      state: await_learning
      cards:
        - kind: build_learning
          name: total-amount-per-region
          saved_version: null
          parameters:
            - name: drop_text
              type: text
              value: refunded
              said: refunded
              start: 9
          steps: 5
          examples: 1
  - turn:
      number: 11
      actor: tester
      action:
        kind: accept_learning
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $total-amount-per-region/1
      - port: workspace.skill
        question: f335b8058ddceee4
      - port: runs.trial
        question: eabeffe0f2b4202c
        answer:
          workflow_hash: 40699669e3cbabe2
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_bb65b2a3853aafcc
              inputs:
                orders: |-
                  order,region,amount,status
                  1,East,10,paid
                  2,West,30,paid
                  3,East,5.5,paid
                  4,East,99,refunded
              expected:
                totals:
                  - region: West
                    total: 30
                  - region: East
                    total: 15.5
              actual:
                totals:
                  - region: West
                    total: 30
                  - region: East
                    total: 15.5
    outcome:
      state: complete
      cards:
        - kind: build_learning
          name: total-amount-per-region
          saved_version: 1
          parameters:
            - name: drop_text
              type: text
              value: refunded
              said: refunded
              start: 9
          steps: 5
          examples: 1
      effects:
        - kind: save_skill
          skill:
            name: total-amount-per-region
            version: 1
            workflow: $total-amount-per-region/2
            parameters:
              - name: drop_text
                type: text
                value: refunded
                said: refunded
                start: 9
            built:
              name: total-amount-per-region
              title: Total amount per region
              goal: Drop the refunded orders, total the amount per region, highest first
              inputs:
                orders: {}
              steps:
                - id: read_orders
                  kind: parse
                  title: Read the orders
                  text: "{{ inputs.orders }}"
                  columns:
                    amount: number
                    region: text
                    status: text
                - id: drop_refunded
                  kind: table
                  title: Drop rows where status is refunded
                  after: [read_orders]
                  rows: "{{ read_orders.data }}"
                  operations:
                    - op: filter
                      where:
                        left: "{{ row.status }}"
                        op: "!="
                        right: refunded
                        ignore_case: true
                - id: total_per_region
                  kind: table
                  title: Total amount per region
                  after: [drop_refunded]
                  rows: "{{ drop_refunded.rows }}"
                  operations:
                    - op: group
                      by:
                        region: "{{ row.region }}"
                      aggregates:
                        total:
                          fn: sum
                          of: "{{ row.amount }}"
                - id: sort_by_total
                  kind: table
                  title: Sort by total, descending
                  after: [total_per_region]
                  rows: "{{ total_per_region.rows }}"
                  operations:
                    - op: sort
                      by:
                        - value: "{{ row.total }}"
                          descending: true
                - id: output
                  kind: output
                  title: Give the result
                  after: [sort_by_total]
                  values:
                    totals: "{{ sort_by_total.rows }}"
              examples:
                - inputs:
                    orders: |-
                      order,region,amount,status
                      1,East,10,paid
                      2,West,30,paid
                      3,East,5.5,paid
                      4,East,99,refunded
                  expect:
                    totals:
                      - region: West
                        total: 30
                      - region: East
                        total: 15.5
workflows:
  total-amount-per-region/1:
    name: total-amount-per-region
    title: Total amount per region
    goal: Drop the refunded orders, total the amount per region, highest first
    inputs:
      orders: {}
    steps:
      - id: read_orders
        kind: parse
        title: Read the orders
        text: "{{ inputs.orders }}"
        columns:
          amount: number
          region: text
          status: text
      - id: drop_refunded
        kind: table
        title: Drop rows where status is refunded
        after: [read_orders]
        rows: "{{ read_orders.data }}"
        operations:
          - op: filter
            where:
              left: "{{ row.status }}"
              op: "!="
              right: refunded
              ignore_case: true
      - id: total_per_region
        kind: table
        title: Total amount per region
        after: [drop_refunded]
        rows: "{{ drop_refunded.rows }}"
        operations:
          - op: group
            by:
              region: "{{ row.region }}"
            aggregates:
              total:
                fn: sum
                of: "{{ row.amount }}"
      - id: sort_by_total
        kind: table
        title: Sort by total, descending
        after: [total_per_region]
        rows: "{{ total_per_region.rows }}"
        operations:
          - op: sort
            by:
              - value: "{{ row.total }}"
                descending: true
      - id: output
        kind: output
        title: Give the result
        after: [sort_by_total]
        values:
          totals: "{{ sort_by_total.rows }}"
    examples:
      - inputs:
          orders: |-
            order,region,amount,status
            1,East,10,paid
            2,West,30,paid
            3,East,5.5,paid
            4,East,99,refunded
        expect:
          totals:
            - region: West
              total: 30
            - region: East
              total: 15.5
  total-amount-per-region/2:
    name: total-amount-per-region
    title: Total amount per region
    goal: Drop the refunded orders, total the amount per region, highest first
    inputs:
      orders: {}
      drop_text:
        description: Stands for refunded in the goal.
        required: false
        default: refunded
    steps:
      - id: read_orders
        kind: parse
        title: Read the orders
        text: "{{ inputs.orders }}"
        columns:
          amount: number
          region: text
          status: text
      - id: drop_refunded
        kind: table
        title: Drop rows where status is refunded
        after: [read_orders]
        rows: "{{ read_orders.data }}"
        operations:
          - op: filter
            where:
              left: "{{ row.status }}"
              op: "!="
              right: "{{ inputs.drop_text }}"
              ignore_case: true
      - id: total_per_region
        kind: table
        title: Total amount per region
        after: [drop_refunded]
        rows: "{{ drop_refunded.rows }}"
        operations:
          - op: group
            by:
              region: "{{ row.region }}"
            aggregates:
              total:
                fn: sum
                of: "{{ row.amount }}"
      - id: sort_by_total
        kind: table
        title: Sort by total, descending
        after: [total_per_region]
        rows: "{{ total_per_region.rows }}"
        operations:
          - op: sort
            by:
              - value: "{{ row.total }}"
                descending: true
      - id: output
        kind: output
        title: Give the result
        after: [sort_by_total]
        values:
          totals: "{{ sort_by_total.rows }}"
    examples:
      - inputs:
          orders: |-
            order,region,amount,status
            1,East,10,paid
            2,West,30,paid
            3,East,5.5,paid
            4,East,99,refunded
        expect:
          totals:
            - region: West
              total: 30
            - region: East
              total: 15.5
end: true
