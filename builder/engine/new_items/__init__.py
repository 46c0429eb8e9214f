"""Remembers which rows `only_new` has let through, so that none is lost or sent twice.

An item is such a row. It is new, claimed by a run that has not ended, or done. A source is a step with `only_new`.
A run records which items each value was made from (`lineage`), and marks an item as done once the writes that hold it
have succeeded (`tracker`). The rest of the engine calls only `run_items` and `item_store`.
"""
