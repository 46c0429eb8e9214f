"""What `only_new` remembers. An item is new, claimed by a run that has not ended, or done.

A run follows each item that it claims into the steps that use it (`origins`, `templates`, `tables`, `code_results`,
`quotes`), and the item is done when the writes that carry it are (`tracker`, with `plan`). `memory` keeps that.
"""
