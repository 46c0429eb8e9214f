# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_69f50f13cd6e7fd9
  workflow_id: wf_7d83af05bc40f916
start:
  revision: 1
  workflow: $big-orders/1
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
        answer:
          revision: 1
          workflow: $big-orders/1
    outcome:
      state: execution
  - turn:
      number: 2
      actor: tester
      action:
        kind: edit_draft
        revision: 1
        ops:
          - op: update
            step: result
            fields:
              title: Mine
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $big-orders/1
    outcome:
      state: execution
      cards:
        - kind: change_set
          reason: Edited by hand
          summary: Changed “Mine” (title).
          changes:
            - kind: changed
              step: result
              title: Mine
              fields:
                - path: title
                  before: ""
                  after: Mine
          risk: low
          hash: 5b44f8db4a86da49
          revision: 2
          by_hand: true
      effects:
        - kind: save_draft
          base: 1
          workflow: $big-orders/2
          reason: Edited by hand
      graph:
        draft:
          revision: 2
          workflow: $big-orders/2
  - turn:
      number: 3
      actor: tester
      action:
        kind: edit_draft
        revision: 2
        ops:
          - op: update
            step: result
            fields:
              title: Too late
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 3
          workflow: $big-orders/3
    outcome:
      state: execution
      cards:
        - kind: error
          title: That change was not made
          message: It was made on revision 2, and the draft is at 3.
          unchanged: The draft is as it was.
          next: Look at the canvas as it now stands, and try again.
      graph:
        draft:
          revision: 3
          workflow: $big-orders/3
  - turn:
      number: 4
      actor: tester
      action:
        kind: restore
        revision: 1
    asks:
      - port: workspace.revision
        question: 080a9ed428559ef6
        answer:
          revision: 1
          workflow: $big-orders/1
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 3
          workflow: $big-orders/3
    outcome:
      state: execution
      cards:
        - kind: change_set
          reason: Restored revision 1
          summary: Changed “keep_big” (title), “result” (title).
          changes:
            - kind: changed
              step: keep_big
              title: keep_big
              fields:
                - path: title
                  before: Theirs
                  after: ""
            - kind: changed
              step: result
              title: result
              fields:
                - path: title
                  before: Mine
                  after: ""
          risk: low
          hash: f8dec7050496846b
          revision: 4
          by_hand: true
      effects:
        - kind: save_draft
          base: 3
          workflow: $big-orders/1
          reason: Restored revision 1
      graph:
        draft:
          revision: 4
          workflow: $big-orders/1
  - turn:
      number: 5
      actor: tester
      action:
        kind: run_test
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 4
          workflow: $big-orders/1
    outcome:
      state: test_and_repair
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
          revision: 4
          workflow: $big-orders/1
      - port: runs.test
        question: 766b3e69d0df249e
        answer:
          workflow_hash: f8dec7050496846b
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_ef0b73e4a477c74e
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
                run_id: test_ef0b73e4a477c74e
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
        title: Mine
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
        title: Theirs
        rows: "{{ inputs.orders }}"
        operations:
          - op: filter
            where:
              left: "{{ row.amount }}"
              op: ">"
              right: 100
      - id: result
        kind: output
        title: Mine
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
