"""Shapes and their pure rules. Nothing here does I/O or imports another Sayflow package.

the conversation    states, moves, actions, offers, turn, cards, effects, frames, recording
what it asks about  env (the ports), planning, runs, workspace
the workflow        workflow/, and files for a file as a value
the rest of HTTP    api, access, chat, connections, editing, knowledge, models, publishing, retention, skills
found in a goal     goal_values, timing, keys
shapes, described   describing (in words), catalogue (as JSON Schema)
used everywhere     shape, errors, limits, wording
"""
