"""Plans with a model. The model fills in a schema, and code checks the answer and sends back its problems."""
