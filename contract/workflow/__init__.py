"""The workflow: a typed graph of steps, with its examples.

its shapes          model, examples, steps (the union), base, *_steps, conditions, table
checking it         validate, settings, audit, problems, names; matching, for what an example expects
changing it         ops, apply, diff
what a step reads   templates, references, jinja_text, sql_text, hosts, wants, placeholders
making it a skill   lifting, constants
"""
