"""Evaluates templates, expressions and conditions.

Exports to Dify copy the filters and what they call, so those keep to the Python that the sandbox runs.
"""
