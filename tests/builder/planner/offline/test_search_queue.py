from threading import Event, Thread

from builder.planner.offline import search


def test_a_search_waits_for_the_one_before_it(monkeypatch):
    monkeypatch.setattr(search, "HEAD_START_SECONDS", 60)
    pacer, began = search.SearchQueue(), Event()
    second = Thread(target=pacer.turn()(began.set))
    with pacer.turn():
        second.start()
        assert not began.wait(0.05)
    second.join()
    assert began.is_set()


def test_a_search_that_hangs_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(search, "HEAD_START_SECONDS", 0.01)
    pacer, began = search.SearchQueue(), Event()
    with pacer.turn():
        Thread(target=pacer.turn()(began.set), daemon=True).start()
        assert began.wait(60)
