"""Shapes and their pure rules. Nothing here does I/O or imports another Sayflow package."""
