import pytest


@pytest.mark.postgres
def test_nothing_is_lost_or_doubled_under_one_fault_of_each_kind():
    from benchmarks.faults.__main__ import main

    assert main(["--short"]) == 0
