import pytest

from builder.tls import tls_context
from contract.connections import SmtpConnection


def test_an_unreadable_file_of_authorities_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    with pytest.raises(OSError, match=r"SSL_CERT_FILE names .*gone\.pem"):
        tls_context()


@pytest.mark.parametrize(
    ("given", "security"),
    [({"port": 465}, "tls"), ({"port": "465", "security": "starttls"}, "tls"), ({"port": 587}, "starttls")],
)
def test_mail_on_port_465_uses_tls(given, security):
    assert SmtpConnection(host="mail.test", sender="a@mail.test", **given).security == security
