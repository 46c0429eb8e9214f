"""Dify workflows in and out. No other package knows that file format."""
