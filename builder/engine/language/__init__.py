"""Templates, expressions and conditions, and what their values mean."""
