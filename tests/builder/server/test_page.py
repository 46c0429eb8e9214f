import gzip

import pytest

from builder.server.factory import create_app
from tests.support.server import AS_OWNER


@pytest.fixture
def page(app, tmp_path):
    bundle = tmp_path / "bundle"
    (bundle / "assets").mkdir(parents=True)
    (bundle / "index.html").write_text("__CSP_NONCE__")
    (bundle / "icon.svg").write_text("<svg/>")
    (bundle / "assets/main-1a2b.js").write_text("start()")
    (bundle / "assets/main-1a2b.js.gz").write_bytes(gzip.compress(b"start()"))
    (tmp_path / "private.txt").write_text("private")
    return create_app(app, bundle).test_client()


def test_every_page_address_gives_the_page_with_a_nonce_of_its_own(page):
    replies = [page.get(path) for path in ("/", "/index.html", "/sessions/abc", "/apiary")]
    for reply in replies:
        assert f"style-src 'self' 'nonce-{reply.text}'" in reply.headers["Content-Security-Policy"]
    assert len({reply.text for reply in replies}) == len(replies)


def test_files_are_served_and_only_hashed_ones_are_kept_for_long(page):
    with page.get("/assets/main-1a2b.js") as script, page.get("/icon.svg") as icon:
        assert (script.text, script.mimetype, icon.text) == ("start()", "text/javascript", "<svg/>")
        assert script.cache_control.max_age and not icon.cache_control.max_age


def test_a_script_is_sent_compressed_to_a_client_that_takes_it(page):
    with page.get("/assets/main-1a2b.js", headers={"Accept-Encoding": "gzip, br"}) as script:
        assert (script.content_encoding, script.mimetype) == ("gzip", "text/javascript")
        assert gzip.decompress(script.data) == b"start()"


@pytest.mark.parametrize("path", ["/assets/old.js", "/assets/../../private.txt", "/api", "/api/sesions", "/v1/x"])
def test_a_missing_file_or_route_is_not_answered_with_the_page(page, path):
    reply = page.get(path)
    assert (reply.status_code, reply.json["code"]) == (404, "not_found")


def test_a_missing_bundle_says_how_to_build_it(app, tmp_path):
    client = create_app(app, tmp_path / "absent").test_client()
    assert "make web" in client.get("/").text
    assert client.get("/api/workflows", headers=AS_OWNER).status_code == 200
