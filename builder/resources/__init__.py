"""Manages a workspace's accounts, secrets, connections and knowledge bases."""
