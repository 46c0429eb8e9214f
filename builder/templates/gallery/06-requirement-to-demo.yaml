sayflow: 1
name: requirement-to-demo
title: Requirement to demo
goal: Analyse a requirement, design a function, write it and its assertions, run them in the sandbox, and report
inputs:
  requirement: {type: text, description: What one small Python function should do}
steps:
  - id: analyse
    kind: llm
    title: Analyse the requirement
    prompt: List the behaviours that the attached requirement asks for, edge cases included, one a line.
    attachments: {requirement: "{{ inputs.requirement }}"}
  - id: design
    kind: llm
    title: Design the function
    after: [analyse]
    prompt: Design one pure Python function with these behaviours. Give its signature and its approach, but no code.
    attachments: {behaviours: "{{ analyse.text }}"}
  - id: write_code
    kind: llm
    title: Write the code
    after: [design]
    system: The code runs in a sandbox with no files, network, packages, `del` or `yield`.
    prompt: Write the Python function of this design. Define it, and call nothing.
    attachments: {design: "{{ design.text }}", behaviours: "{{ analyse.text }}"}
    json_schema: {type: object, required: [python], properties: {python: {type: string}}}
  - id: write_assertions
    kind: llm
    title: Write the assertions
    after: [design]
    system: The code runs in a sandbox with no files, network, packages, `del` or `yield`.
    prompt: >-
      The function of this design is already defined. For each behaviour, write a Python function with no arguments
      that asserts it. End with a dict named CHECKS, from each behaviour in a few words to its function.
    attachments: {design: "{{ design.text }}", behaviours: "{{ analyse.text }}"}
    json_schema: {type: object, required: [python], properties: {python: {type: string}}}
  - id: check
    kind: code
    title: Run them in the sandbox
    after: [write_code, write_assertions]
    definitions: |
      {{ write_code.json.python }}
      {{ write_assertions.json.python }}
    code: |
      def main():
          results = []
          for name, check in CHECKS.items():
              try:
                  check()
                  results.append({"assertion": name, "held": True, "error": ""})
              except Exception as error:
                  results.append({"assertion": name, "held": False, "error": repr(error)})
          return {"results": results, "held": sum(1 for result in results if result["held"])}
    outputs: [results, held]
    on_error:
      default: {results: [], held: 0}
  - id: report
    kind: output
    title: Report
    after: [check]
    values:
      all_held: "{{ check.held > 0 and check.held == check.results | length }}"
      report: >-
        {% if check.succeeded %}{{ check.held }} of {{ check.results | length }} model-written assertions held.{% else
        %}The code could not be run. {{ check.error }}{% endif %}
      assertions: "{{ check.results }}"
      code: "{{ write_code.json.python }}"
examples:
  - name: Sound code (model-written sample replies)
    inputs: {requirement: Tell whether a year is a leap year.}
    replies:
      analyse: &behaviours |
        A year that divides by 4 is a leap year, and others are not.
        A century is one only if it divides by 400.
      design: &design "is_leap(year: int) -> bool, by the remainders of 4, 100 and 400."
      write_code:
        python: |
          def is_leap(year):
              return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
      write_assertions: &assertions
        python: |
          def fourth_years():
              assert is_leap(2024) and not is_leap(2023)

          def centuries():
              assert is_leap(2000) and not is_leap(1900), "1900 is not a leap year, and 2000 is"

          CHECKS = {"Every fourth year": fourth_years, "Centuries": centuries}
    expect: {all_held: true, report: 2 of 2 model-written assertions held.}
  - name: A bug is caught (model-written sample replies)
    inputs: {requirement: Tell whether a year is a leap year.}
    replies:
      analyse: *behaviours
      design: *design
      write_code:
        python: |
          def is_leap(year):
              return year % 4 == 0
      write_assertions: *assertions
    expect:
      all_held: false
      assertions:
        - {assertion: Every fourth year, held: true, error: ""}
        - {assertion: Centuries, held: false, error: {$contains: "1900"}}
  - name: Code that does not run (model-written sample replies)
    inputs: {requirement: Tell whether a year is a leap year.}
    replies:
      analyse: *behaviours
      design: *design
      write_code: {python: "def is_leap(year) return True"}
      write_assertions: *assertions
    expect: {all_held: false, report: {$contains: not valid Python}}
