import pytest

from tools.generate import refresh


@pytest.mark.parametrize("write", [False, True])
def test_stale_and_missing_files_are_named_and_only_rewritten_when_asked(tmp_path, write):
    current, stale, missing = (tmp_path / name for name in "abc")
    current.write_text("new")
    stale.write_text("old")
    assert refresh(dict.fromkeys((current, stale, missing), lambda: "new"), write=write) == [stale, missing]
    assert (stale.read_text(), missing.exists()) == ("new" if write else "old", write)
