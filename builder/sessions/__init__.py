"""Conversations: accepting actions, running turns, and replaying them."""
