"""Evaluates templates, expressions and conditions."""
