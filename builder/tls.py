"""The certificate authorities that steps, mail and model clients trust."""

import os
import ssl
import sys


def tls_context() -> ssl.SSLContext:
    """Trusts the system's authorities, and those in SSL_CERT_FILE or else Mozilla's. It is slow, so keep the result."""
    import certifi
    import truststore

    # On Linux OpenSSL already reads the system's store, and truststore would read it again for each connection.
    context = (
        ssl.create_default_context() if sys.platform == "linux" else truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    )
    file = os.environ.get("SSL_CERT_FILE") or certifi.where()
    try:
        context.load_verify_locations(file)
    except OSError as error:
        raise OSError(f"SSL_CERT_FILE names {file}, from which no certificate can be read") from error
    return context
