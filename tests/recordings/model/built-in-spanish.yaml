# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
sayflow_recording: 1
session:
  id: s_5f1ee1d6cd53fc27
  workflow_id: wf_cd8228756af3d1ea
turns:
  - turn:
      number: 1
      actor: local
      action:
        kind: send_goal
        goal: "Calcula la multa de cada socio de la biblioteca: 20 céntimos por día de retraso, como máximo 5 euros por libro. Deja fuera a quien no debe nada."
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
    asks:
      - port: planner.analyse
        question: 09384b5fe85679aa
        answer:
          work:
            planner: relay
            trace: [Checked the answer.]
            model_calls: 1
            milliseconds: 10785
          message: Crearé un flujo que calcule la multa total de cada socio, a 20 céntimos por día de retraso con un máximo de 5 euros por libro, y deje fuera a quien no debe nada.
          requirements:
            - Calcular la multa de cada socio de la biblioteca
            - 20 céntimos por día de retraso
            - Como máximo 5 euros por libro
            - Dejar fuera a quien no debe nada
          inputs:
            - name: prestamos
          outputs:
            - name: multas
              type: list
          proposed_examples:
            - name: El máximo de 5 euros es por libro, no por socio
              inputs:
                prestamos: |-
                  socio,libro,dias de retraso
                  Ana,Rayuela,25
                  Ana,Aura,26
              expect:
                multas:
                  - socio: Ana
                    euros: 10
            - name: Nadie debe nada
              inputs:
                prestamos: |-
                  socio,libro,dias de retraso
                  Luis,Ficciones,0
              expect:
                multas: []
    outcome:
      state: goal_analysis
      cards:
        - kind: user
          text: "Calcula la multa de cada socio de la biblioteca: 20 céntimos por día de retraso, como máximo 5 euros por libro. Deja fuera a quien no debe nada."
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
        - kind: assistant_turn
          text: Crearé un flujo que calcule la multa total de cada socio, a 20 céntimos por día de retraso con un máximo de 5 euros por libro, y deje fuera a quien no debe nada.
          work:
            planner: relay
            trace: [Checked the answer.]
            model_calls: 1
            milliseconds: 10785
        - kind: form
          purpose: requirements
          goal: "Calcula la multa de cada socio de la biblioteca: 20 céntimos por día de retraso, como máximo 5 euros por libro. Deja fuera a quien no debe nada."
          requirements:
            - Calcular la multa de cada socio de la biblioteca
            - 20 céntimos por día de retraso
            - Como máximo 5 euros por libro
            - Dejar fuera a quien no debe nada
          inputs:
            - name: prestamos
          outputs:
            - name: multas
              type: list
          proposed_examples:
            - name: El máximo de 5 euros es por libro, no por socio
              inputs:
                prestamos: |-
                  socio,libro,dias de retraso
                  Ana,Rayuela,25
                  Ana,Aura,26
              expect:
                multas:
                  - socio: Ana
                    euros: 10
            - name: Nadie debe nada
              inputs:
                prestamos: |-
                  socio,libro,dias de retraso
                  Luis,Ficciones,0
              expect:
                multas: []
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
  - turn:
      number: 2
      actor: local
      action:
        kind: submit_requirements
    outcome:
      state: initial_plan
      cards:
        - kind: user
          text: Make a plan
  - turn:
      number: 3
      actor: local
      action:
        kind: proceed
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
      - port: planner.plan
        question: bf91a19734b8dfbd
        answer:
          work:
            planner: relay
            trace: [Checked the answer.]
            model_calls: 1
            milliseconds: 11594
          plan:
            workflow: $multas-de-la-biblioteca/1
            coverage:
              - requirement: Calcular la multa de cada socio de la biblioteca
                steps: [leer, por_socio, resultado]
              - requirement: 20 céntimos por día de retraso
                steps: [por_libro]
              - requirement: Como máximo 5 euros por libro
                steps: [por_libro]
              - requirement: Dejar fuera a quien no debe nada
                steps: [por_socio]
            assumptions:
              - Cada fila es un libro prestado; el total de un socio puede superar los 5 euros.
              - Los días de retraso en blanco o negativos cuentan como 0.
              - Los socios salen en el orden en que aparecen por primera vez.
      - port: workspace.resources
        question: e3a240509d5d2719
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
            milliseconds: 11594
      graph:
        draft: {}
        ghost: $multas-de-la-biblioteca/1
  - turn:
      number: 4
      actor: local
      action:
        kind: confirm_resources
      automatic: true
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
      - port: workspace.needs
        question: e3a240509d5d2719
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
          hash: 3365c72b9f97abef
          title: Multas de la biblioteca
          coverage:
            - requirement: Calcular la multa de cada socio de la biblioteca
              steps: [leer, por_socio, resultado]
            - requirement: 20 céntimos por día de retraso
              steps: [por_libro]
            - requirement: Como máximo 5 euros por libro
              steps: [por_libro]
            - requirement: Dejar fuera a quien no debe nada
              steps: [por_socio]
          assumptions:
            - Cada fila es un libro prestado; el total de un socio puede superar los 5 euros.
            - Los días de retraso en blanco o negativos cuentan como 0.
            - Los socios salen en el orden en que aparecen por primera vez.
          left_out: []
          warnings: []
          needs_waiver: false
          needs: []
          changes: []
          downstream: []
          steps:
            - id: leer
              kind: parse
              title: Leer los préstamos
              writes: false
            - id: por_libro
              kind: table
              title: Calcular 20 céntimos por día, hasta 5 euros por libro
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
          revision: 0
          label: Before plan 1
  - turn:
      number: 5
      actor: local
      action:
        kind: approve_plan
        hash: 3365c72b9f97abef
    asks:
      - port: workspace.draft
        question: 4f53cda18c2baa0c
        answer: {}
    outcome:
      state: execution
      cards:
        - kind: decision
          text: Approved plan 1
          actor: local
          hash: 3365c72b9f97abef
        - kind: change_set
          reason: Built plan 1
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
          reason: Built plan 1
      graph:
        draft:
          revision: 1
          workflow: $multas-de-la-biblioteca/1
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
          revision: 1
          workflow: $multas-de-la-biblioteca/1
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
          revision: 1
          workflow: $multas-de-la-biblioteca/1
      - port: runs.test
        question: e3a240509d5d2719
        answer:
          workflow_hash: 3365c72b9f97abef
          verdict: passed
          results:
            - index: 0
              name: Example 1
              verdict: passed
              run_id: test_f29cc4144e327b9f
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
        question: e3a240509d5d2719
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
            workflow_hash: 3365c72b9f97abef
            verdict: passed
            results:
              - index: 0
                name: Example 1
                verdict: passed
                run_id: test_f29cc4144e327b9f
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
          hash: 3365c72b9f97abef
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
end: true
