# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_e7f7c0817d6e0aea
  workflow_id: wf_1db062bef95341ac
turns:
  - turn:
      number: 1
      actor: local
      action:
        kind: open_workflow
        workflow: $multas-de-la-biblioteca/1
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
    outcome:
      state: execution
      cards:
        - kind: change_set
          reason: Opened multas-de-la-biblioteca
          summary: Added “Leer los préstamos”, “Calcular 20 céntimos por día, hasta 5 euros por libro”, “Sumar por socio y dejar fuera a quien no debe nada”, “Dar las multas”. Changed the workflow's name, title, goal, inputs, examples.
          changes:
            - kind: changed
              step: null
              title: Multas de la biblioteca
              fields:
                - path: name
                  before: untitled
                  after: multas-de-la-biblioteca
                - path: title
                  before: ""
                  after: Multas de la biblioteca
                - path: goal
                  before: ""
                  after: "Calcula la multa de cada socio de la biblioteca: 20 céntimos por día de retraso, como máximo 5 euros por libro. Deja fuera a quien no debe nada."
                - path: inputs.prestamos
                  after: {}
                - path: examples.0
                  after:
                    inputs:
                      prestamos: |-
                        socio,libro,dias de retraso
                        Ana,Rayuela,3
                        Luis,Ficciones,0
                        Ana,Aura,10
                    expect:
                      multas:
                        - socio: Ana
                          euros: 2.6
            - kind: added
              step: leer
              title: Leer los préstamos
            - kind: added
              step: por_libro
              title: Calcular 20 céntimos por día, hasta 5 euros por libro
            - kind: added
              step: por_socio
              title: Sumar por socio y dejar fuera a quien no debe nada
            - kind: added
              step: resultado
              title: Dar las multas
          risk: medium
          hash: 3365c72b9f97abef
          revision: 1
      effects:
        - kind: save_draft
          base: 0
          workflow: $multas-de-la-biblioteca/1
          reason: Opened multas-de-la-biblioteca
      graph:
        draft:
          revision: 1
          workflow: $multas-de-la-biblioteca/1
  - turn:
      number: 2
      actor: local
      action:
        kind: continue_adjusting
        request: Que el máximo por libro sea 8 euros
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $multas-de-la-biblioteca/1
    outcome:
      state: impact_analysis
      cards:
        - kind: user
          text: Que el máximo por libro sea 8 euros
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
          revision: 1
          workflow: $multas-de-la-biblioteca/1
      - port: planner.change
        question: cf64bd80bfc216cf
        answer:
          work:
            planner: relay
            trace: [Checked the answer.]
            model_calls: 1
            milliseconds: 10718
          plan:
            workflow: $multas-de-la-biblioteca/2
            coverage:
              - requirement: Que el máximo por libro sea 8 euros
                steps: [por_libro]
      - port: workspace.resources
        question: 545f66b0959898fe
        answer: []
    outcome:
      state: resource_recommendation
      cards:
        - kind: assistant_turn
          text: I have a plan of 4 steps.
          work:
            planner: relay
            trace: [Checked the answer.]
            model_calls: 1
            milliseconds: 10718
      graph:
        draft:
          revision: 1
          workflow: $multas-de-la-biblioteca/1
        ghost: $multas-de-la-biblioteca/2
  - turn:
      number: 4
      actor: local
      action:
        kind: confirm_resources
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $multas-de-la-biblioteca/1
      - port: workspace.needs
        question: 545f66b0959898fe
        answer: []
    outcome:
      state: plan_approval
      cards:
        - kind: checkpoint
          revision: 1
          label: Before plan 1
          steps: 4
        - kind: plan
          version: 1
          hash: 7ed5c31d0be19ed7
          title: Multas de la biblioteca
          coverage:
            - requirement: Que el máximo por libro sea 8 euros
              steps: [por_libro]
          assumptions: []
          left_out: []
          warnings: []
          needs_waiver: false
          needs: []
          changes:
            - kind: changed
              step: null
              title: Multas de la biblioteca
              fields:
                - path: goal
                  before: "Calcula la multa de cada socio de la biblioteca: 20 céntimos por día de retraso, como máximo 5 euros por libro. Deja fuera a quien no debe nada."
                  after: "Calcula la multa de cada socio de la biblioteca: 20 céntimos por día de retraso, como máximo 8 euros por libro. Deja fuera a quien no debe nada."
            - kind: changed
              step: por_libro
              title: Calcular 20 céntimos por día, hasta 8 euros por libro
              fields:
                - path: title
                  before: Calcular 20 céntimos por día, hasta 5 euros por libro
                  after: Calcular 20 céntimos por día, hasta 8 euros por libro
                - path: operations.0.set.multa
                  before: "{{ [([(row['dias de retraso'] | default(0)), 0] | max) * 0.2, 5] | min }}"
                  after: "{{ [([(row['dias de retraso'] | default(0)), 0] | max) * 0.2, 8] | min }}"
          downstream: [por_socio, resultado]
          steps:
            - id: leer
              kind: parse
              title: Leer los préstamos
              writes: false
            - id: por_libro
              kind: table
              title: Calcular 20 céntimos por día, hasta 8 euros por libro
              writes: false
            - id: por_socio
              kind: table
              title: Sumar por socio y dejar fuera a quien no debe nada
              writes: false
            - id: resultado
              kind: output
              title: Dar las multas
              writes: false
      effects:
        - kind: checkpoint
          revision: 1
          label: Before plan 1
  - turn:
      number: 5
      actor: local
      action:
        kind: approve_plan
        hash: 7ed5c31d0be19ed7
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 1
          workflow: $multas-de-la-biblioteca/1
    outcome:
      state: execution
      cards:
        - kind: decision
          text: Approved plan 1
          actor: local
          hash: 7ed5c31d0be19ed7
        - kind: change_set
          reason: Que el máximo por libro sea 8 euros
          summary: Changed the workflow's goal, “Calcular 20 céntimos por día, hasta 8 euros por libro” (title, operations).
          changes:
            - kind: changed
              step: null
              title: Multas de la biblioteca
              fields:
                - path: goal
                  before: "Calcula la multa de cada socio de la biblioteca: 20 céntimos por día de retraso, como máximo 5 euros por libro. Deja fuera a quien no debe nada."
                  after: "Calcula la multa de cada socio de la biblioteca: 20 céntimos por día de retraso, como máximo 8 euros por libro. Deja fuera a quien no debe nada."
            - kind: changed
              step: por_libro
              title: Calcular 20 céntimos por día, hasta 8 euros por libro
              fields:
                - path: title
                  before: Calcular 20 céntimos por día, hasta 5 euros por libro
                  after: Calcular 20 céntimos por día, hasta 8 euros por libro
                - path: operations.0.set.multa
                  before: "{{ [([(row['dias de retraso'] | default(0)), 0] | max) * 0.2, 5] | min }}"
                  after: "{{ [([(row['dias de retraso'] | default(0)), 0] | max) * 0.2, 8] | min }}"
          risk: low
          hash: 7ed5c31d0be19ed7
          revision: 2
      effects:
        - kind: save_draft
          base: 1
          workflow: $multas-de-la-biblioteca/2
          reason: Que el máximo por libro sea 8 euros
      graph:
        draft:
          revision: 2
          workflow: $multas-de-la-biblioteca/2
  - turn:
      number: 6
      actor: local
      action:
        kind: run_test
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 2
          workflow: $multas-de-la-biblioteca/2
    outcome:
      state: test_and_repair
  - turn:
      number: 7
      actor: local
      action:
        kind: proceed
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer:
          revision: 2
          workflow: $multas-de-la-biblioteca/2
      - port: runs.test
        question: 545f66b0959898fe
        answer:
          workflow_hash: 7ed5c31d0be19ed7
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_34b38d0de9a2fc02
              inputs:
                prestamos: |-
                  socio,libro,dias de retraso
                  Ana,Rayuela,3
                  Luis,Ficciones,0
                  Ana,Aura,10
              expected:
                multas:
                  - socio: Ana
                    euros: 2.6
              actual:
                multas:
                  - socio: Ana
                    euros: 2.6
      - port: workspace.needs
        question: 545f66b0959898fe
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
            workflow_hash: 7ed5c31d0be19ed7
            verdict: passed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_34b38d0de9a2fc02
                inputs:
                  prestamos: |-
                    socio,libro,dias de retraso
                    Ana,Rayuela,3
                    Luis,Ficciones,0
                    Ana,Aura,10
                expected:
                  multas:
                    - socio: Ana
                      euros: 2.6
                actual:
                  multas:
                    - socio: Ana
                      euros: 2.6
        - kind: summary
          title: Multas de la biblioteca
          hash: 7ed5c31d0be19ed7
          verdict: passed
          headline: 1 of 1 example gave the expected result.
          reads: []
          writes: []
          simulated: []
          unreached: []
          blockers: []
          needs_waiver: false
          steps: 4
workflows:
  multas-de-la-biblioteca/1:
    name: multas-de-la-biblioteca
    title: Multas de la biblioteca
    goal: "Calcula la multa de cada socio de la biblioteca: 20 céntimos por día de retraso, como máximo 5 euros por libro. Deja fuera a quien no debe nada."
    inputs:
      prestamos: {}
    steps:
      - id: leer
        kind: parse
        title: Leer los préstamos
        text: "{{ inputs.prestamos }}"
        columns:
          socio: text
          dias de retraso: number
      - id: por_libro
        kind: table
        title: Calcular 20 céntimos por día, hasta 5 euros por libro
        after: [leer]
        rows: "{{ leer.data }}"
        operations:
          - op: columns
            set:
              multa: "{{ [([(row['dias de retraso'] | default(0)), 0] | max) * 0.2, 5] | min }}"
      - id: por_socio
        kind: table
        title: Sumar por socio y dejar fuera a quien no debe nada
        after: [por_libro]
        rows: "{{ por_libro.rows }}"
        operations:
          - op: group
            by:
              socio: "{{ row.socio }}"
            aggregates:
              euros:
                fn: sum
                of: "{{ row.multa }}"
          - op: filter
            where:
              left: "{{ row.euros }}"
              op: ">"
              right: 0
      - id: resultado
        kind: output
        title: Dar las multas
        after: [por_socio]
        values:
          multas: "{{ por_socio.rows }}"
    examples:
      - inputs:
          prestamos: |-
            socio,libro,dias de retraso
            Ana,Rayuela,3
            Luis,Ficciones,0
            Ana,Aura,10
        expect:
          multas:
            - socio: Ana
              euros: 2.6
  multas-de-la-biblioteca/2:
    name: multas-de-la-biblioteca
    title: Multas de la biblioteca
    goal: "Calcula la multa de cada socio de la biblioteca: 20 céntimos por día de retraso, como máximo 8 euros por libro. Deja fuera a quien no debe nada."
    inputs:
      prestamos: {}
    steps:
      - id: leer
        kind: parse
        title: Leer los préstamos
        text: "{{ inputs.prestamos }}"
        columns:
          socio: text
          dias de retraso: number
      - id: por_libro
        kind: table
        title: Calcular 20 céntimos por día, hasta 8 euros por libro
        after: [leer]
        rows: "{{ leer.data }}"
        operations:
          - op: columns
            set:
              multa: "{{ [([(row['dias de retraso'] | default(0)), 0] | max) * 0.2, 8] | min }}"
      - id: por_socio
        kind: table
        title: Sumar por socio y dejar fuera a quien no debe nada
        after: [por_libro]
        rows: "{{ por_libro.rows }}"
        operations:
          - op: group
            by:
              socio: "{{ row.socio }}"
            aggregates:
              euros:
                fn: sum
                of: "{{ row.multa }}"
          - op: filter
            where:
              left: "{{ row.euros }}"
              op: ">"
              right: 0
      - id: resultado
        kind: output
        title: Dar las multas
        after: [por_socio]
        values:
          multas: "{{ por_socio.rows }}"
    examples:
      - inputs:
          prestamos: |-
            socio,libro,dias de retraso
            Ana,Rayuela,3
            Luis,Ficciones,0
            Ana,Aura,10
        expect:
          multas:
            - socio: Ana
              euros: 2.6
end: true
