import pytest

from tools import chromium, suite


@pytest.mark.parametrize(("ci", "status"), [("", 0), ("true", 1)])
def test_a_missing_browser_is_said_loudly_and_fails_in_ci(monkeypatch, capfd, ci, status):
    monkeypatch.setattr(chromium, "find", lambda: None)
    monkeypatch.setattr(chromium, "install", lambda: None)
    monkeypatch.setenv("CI", ci)
    assert suite.main(["--version", "--version", "--noconftest", "--disable-plugin-autoload", "-p", "xdist"]) == status
    assert "BROWSER TESTS WERE SKIPPED" in capfd.readouterr().err


def test_a_mistyped_browser_setting_is_not_passed_over(monkeypatch):
    monkeypatch.setenv(chromium.SETTING, "no-such-browser")
    with pytest.raises(SystemExit, match="no-such-browser"):
        chromium.find()
