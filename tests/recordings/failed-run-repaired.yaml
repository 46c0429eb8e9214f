# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_6f481a1a21d24dc3
  workflow_id: wf_a82d29ebfe4afe57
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
                      orders: []
                    expect:
                      big: []
            - kind: added
              step: keep_big
              title: keep_big
            - kind: added
              step: result
              title: result
          risk: medium
          hash: 5231f31f14f16260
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
        question: 50d82f56b9119f30
        answer:
          workflow_hash: 5231f31f14f16260
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_255f115826bc35cb
              inputs:
                orders: []
              expected:
                big: []
              actual:
                big: []
      - port: workspace.needs
        question: 50d82f56b9119f30
        answer: []
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer:
          learning: disabled
    outcome:
      state: review
      cards:
        - kind: test_result
          headline: 1 of 1 example gave the expected result.
          report:
            workflow_hash: 5231f31f14f16260
            verdict: passed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_255f115826bc35cb
                inputs:
                  orders: []
                expected:
                  big: []
                actual:
                  big: []
        - kind: summary
          title: big-orders
          hash: 5231f31f14f16260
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
      number: 4
      actor: tester
      action:
        kind: publish_workflow
        hash: 5231f31f14f16260
    outcome:
      state: publish
  - turn:
      number: 5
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
      - port: workspace.needs
        question: 50d82f56b9119f30
        answer: []
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer:
          learning: disabled
      - port: workspace.versions
        question: 4f53cda18c2baa0c
        answer: []
    outcome:
      state: governance_feedback
      cards:
        - kind: publish
          workflow_id: wf_a82d29ebfe4afe57
          name: big-orders
          version: 1
          hash: 5231f31f14f16260
          verdict: passed
          waiver: null
      effects:
        - kind: publish
          number: 1
          revision: 1
          verdict: passed
          waiver: null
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
          revision: 1
          workflow: $big-orders/1
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer:
          learning: disabled
    outcome:
      state: complete
      cards:
        - kind: notice
          text: "Not saved as a skill: learning is switched off."
  - turn:
      number: 7
      actor: tester
      action:
        kind: fix
        run_id: run_a138524f123bef53
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $big-orders/1
      - port: runs.as_example
        question: 93b9d59cc1fe8456
        answer:
          inputs:
            orders:
              - id: 1
                amount: 50
              - id: 2
                amount: 150
              - id: 3
                amount: 300
          now: "2026-12-25T10:23:27Z"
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
                        - id: 1
                          amount: 50
                        - id: 2
                          amount: 150
                        - id: 3
                          amount: 300
                    now: "2026-12-25T10:23:27Z"
          risk: low
          hash: 959263cbac3ef77e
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
        question: d4c663e8e8c0fe6a
        answer:
          workflow_hash: 959263cbac3ef77e
          verdict: failed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_4cc2a4e603074f92
              inputs:
                orders: []
              expected:
                big: []
              actual:
                big: []
            - index: 1
              name: Example 2
              verdict: failed
              run_id: test_3a5ecd4a2b95a55e
              inputs:
                orders:
                  - id: 1
                    amount: 50
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
              expected: null
              actual: {}
              fault:
                code: unknown_name
                message: "Row 1: There is no field 'amuont'. Did you mean 'amount'?"
                step: keep_big
                field: operations.0
                name: amuont
                nearest: amount
      - port: runs.detail
        question: 09bac1e3bc82963e
        answer:
          run:
            run_id: test_3a5ecd4a2b95a55e
            workflow_id: wf_a82d29ebfe4afe57
            workflow_name: big-orders
            is_test: true
            status: failed
            inputs:
              orders:
                - id: 1
                  amount: 50
                - id: 2
                  amount: 150
                - id: 3
                  amount: 300
            fault:
              code: unknown_name
              message: "Row 1: There is no field 'amuont'. Did you mean 'amount'?"
              step: keep_big
              field: operations.0
              name: amuont
              nearest: amount
            started_by: tester
            started_at: "2026-12-25T10:23:27.369332Z"
            finished_at: "2026-12-25T10:23:27.371921Z"
          steps:
            - step: keep_big
              status: failed
              name: test_3a5ecd4a2b95a55e/keep_big/1
              inputs:
                inputs.orders:
                  - id: 1
                    amount: 50
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
              fault:
                code: unknown_name
                message: "Row 1: There is no field 'amuont'. Did you mean 'amount'?"
                step: keep_big
                field: operations.0
                name: amuont
                nearest: amount
              started_at: "2026-12-25T10:23:27.371351Z"
              milliseconds: 0.344
      - port: planner.diagnose
        question: d464dfccd03a2922
        answer:
          work:
            planner: offline
            trace: ["Looked for a misspelt name behind the fault, and found one."]
            milliseconds: 1
          cause: There is no 'amuont', but there is 'amount'. It looks like a misspelling.
          repaired: $big-orders/3
      - port: runs.trial
        question: 4e8b397c10b2b5ab
        answer:
          workflow_hash: 6b2050f79d87cda3
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_a8388820b08eabf6
              inputs:
                orders: []
              expected:
                big: []
              actual:
                big: []
            - index: 1
              name: Example 2
              verdict: ran
              run_id: test_a67e0ad1eca6ba9f
              inputs:
                orders:
                  - id: 1
                    amount: 50
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
              expected: null
              actual:
                big:
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer:
          learning: disabled
    outcome:
      state: await_repair
      cards:
        - kind: test_result
          headline: 1 of 2 examples failed.
          report:
            workflow_hash: 959263cbac3ef77e
            verdict: failed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_4cc2a4e603074f92
                inputs:
                  orders: []
                expected:
                  big: []
                actual:
                  big: []
              - index: 1
                name: Example 2
                verdict: failed
                run_id: test_3a5ecd4a2b95a55e
                inputs:
                  orders:
                    - id: 1
                      amount: 50
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
                expected: null
                actual: {}
                fault:
                  code: unknown_name
                  message: "Row 1: There is no field 'amuont'. Did you mean 'amount'?"
                  step: keep_big
                  field: operations.0
                  name: amuont
                  nearest: amount
        - kind: assistant_turn
          text: There is no 'amuont', but there is 'amount'. It looks like a misspelling.
          work:
            planner: offline
            trace: ["Looked for a misspelt name behind the fault, and found one."]
            milliseconds: 1
        - kind: change_set
          reason: A repair
          summary: Changed “keep_big” (operations).
          changes:
            - kind: changed
              step: keep_big
              title: keep_big
              fields:
                - path: operations.0.where.left
                  before: "{{ row.amuont }}"
                  after: "{{ row.amount }}"
          risk: low
          hash: 6b2050f79d87cda3
          revision: null
          proof: passed
      graph:
        draft:
          revision: 2
          workflow: $big-orders/2
        ghost: $big-orders/3
  - turn:
      number: 9
      actor: tester
      action:
        kind: approve_repair
        hash: 6b2050f79d87cda3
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
          actor: tester
          hash: 6b2050f79d87cda3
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
                - path: operations.0.where.left
                  before: "{{ row.amuont }}"
                  after: "{{ row.amount }}"
          risk: low
          hash: 6b2050f79d87cda3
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
      number: 10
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
        question: 4e8b397c10b2b5ab
        answer:
          workflow_hash: 6b2050f79d87cda3
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_610ada84b251bbbd
              inputs:
                orders: []
              expected:
                big: []
              actual:
                big: []
            - index: 1
              name: Example 2
              verdict: ran
              run_id: test_ede32728a139f0e4
              inputs:
                orders:
                  - id: 1
                    amount: 50
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
              expected: null
              actual:
                big:
                  - id: 2
                    amount: 150
                  - id: 3
                    amount: 300
      - port: workspace.needs
        question: 4e8b397c10b2b5ab
        answer: []
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer:
          learning: disabled
    outcome:
      state: review
      cards:
        - kind: test_result
          headline: 1 of 2 examples gave the expected result. The rest ran, with nothing to compare.
          report:
            workflow_hash: 6b2050f79d87cda3
            verdict: passed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_610ada84b251bbbd
                inputs:
                  orders: []
                expected:
                  big: []
                actual:
                  big: []
              - index: 1
                name: Example 2
                verdict: ran
                run_id: test_ede32728a139f0e4
                inputs:
                  orders:
                    - id: 1
                      amount: 50
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
                expected: null
                actual:
                  big:
                    - id: 2
                      amount: 150
                    - id: 3
                      amount: 300
        - kind: summary
          title: big-orders
          hash: 6b2050f79d87cda3
          verdict: passed
          headline: 1 of 2 examples gave the expected result. The rest ran, with nothing to compare.
          reads: []
          writes: []
          simulated: []
          unreached: []
          blockers: []
          needs_waiver: false
          steps: 2
  - turn:
      number: 11
      actor: tester
      action:
        kind: publish_workflow
        hash: 6b2050f79d87cda3
    outcome:
      state: publish
  - turn:
      number: 12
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
      - port: workspace.needs
        question: 4e8b397c10b2b5ab
        answer: []
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer:
          learning: disabled
      - port: workspace.versions
        question: 4f53cda18c2baa0c
        answer:
          - number: 1
            revision: 1
            workflow_hash: 5231f31f14f16260
            verdict: passed
            waiver: null
            inputs:
              orders:
                type: list
            published_by: tester
            published_at: "2026-12-25T10:23:27.275000Z"
            live: true
    outcome:
      state: governance_feedback
      cards:
        - kind: publish
          workflow_id: wf_a82d29ebfe4afe57
          name: big-orders
          version: 2
          hash: 6b2050f79d87cda3
          verdict: passed
          waiver: null
      effects:
        - kind: publish
          number: 2
          revision: 3
          verdict: passed
          waiver: null
  - turn:
      number: 13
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
      - port: workspace.policy
        question: 4f53cda18c2baa0c
        answer:
          learning: disabled
    outcome:
      state: complete
      cards:
        - kind: notice
          text: "Not saved as a skill: learning is switched off."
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
              left: "{{ row.amuont }}"
              op: ">"
              right: 100
      - id: result
        kind: output
        after: [keep_big]
        values:
          big: "{{ keep_big.rows }}"
    examples:
      - inputs:
          orders: []
        expect:
          big: []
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
              left: "{{ row.amuont }}"
              op: ">"
              right: 100
      - id: result
        kind: output
        after: [keep_big]
        values:
          big: "{{ keep_big.rows }}"
    examples:
      - inputs:
          orders: []
        expect:
          big: []
      - inputs:
          orders:
            - id: 1
              amount: 50
            - id: 2
              amount: 150
            - id: 3
              amount: 300
        now: "2026-12-25T10:23:27Z"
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
          orders: []
        expect:
          big: []
      - inputs:
          orders:
            - id: 1
              amount: 50
            - id: 2
              amount: 150
            - id: 3
              amount: 300
        now: "2026-12-25T10:23:27Z"
end: true
