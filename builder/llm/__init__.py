"""Talking to models.

    model = app.models.get()                        # or .get(saved_name), or .planning(), which may be None
    request = Request(system="...", messages=[user("...")])

    converse(model, request, watch=watch).text      # text, with tools if given: see `loop`
    ask(model, request, SomeShape, watch=watch)     # a checked value: see `structured`
    model.used                                      # the tokens so far, also after a failure

Both raise `Stopped` when `monitor.stopped` is set, and `Unavailable`, with the cause in plain words, when the model
fails. In a test, `app.models.use(ScriptedProvider(...))` stands in for the endpoint: see `scripted`.
"""
