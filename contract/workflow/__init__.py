"""The workflow: a typed graph of steps, with its examples.

its shapes          definition, examples, steps (the union), base, *_steps, conditions, table
checking it         validate, settings, plan_checks, problems, matching (of expected results)
changing it         ops, apply, renaming, merge, diff, samples
what a step reads   templates, references, patterns, sql_text, hosts, bindings, placeholders
making it a skill   parameters, constants
"""
