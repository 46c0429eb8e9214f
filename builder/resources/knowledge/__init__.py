"""Stores documents in knowledge bases, and searches them by words and by embeddings."""
