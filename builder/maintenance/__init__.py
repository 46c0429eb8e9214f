"""Backs up, restores and prunes the stored data."""
