"""Reads and writes users' files: text, tables, documents and workflows."""
