"""Shapes (pydantic classes) and their pure rules. Nothing here does I/O or imports another Sayflow package.

the conversation    machine, states, actions, turn, cards, effects, frames, recording
a handler's ports   env, planning, runs, workspace
the workflow        workflow/, files, summaries
HTTP bodies         api, access, connections, editing, knowledge, models, publishing
reading a goal      goal_values, timing, key_detection
describing shapes   shape_docs (in words), catalogue (as JSON Schema), validation_text
used everywhere     shape, errors, limits, wording
"""
