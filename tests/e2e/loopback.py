"""Ports and certificates for the mocks on the closed network's loopback."""
import contextlib
import socket
import subprocess


@contextlib.contextmanager
def unheard_port():
    """It refuses connections, and is held so that no neighbouring test gets it."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]


def make_certificate(pem, names):
    """Its own authority, for such names as "IP:127.0.0.1". Returns its path and its key's."""
    key = pem.with_suffix(".key")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test", "-addext",
                    f"subjectAltName={names}", "-out", pem, "-keyout", key],
                   check=True, capture_output=True)
    return pem, key
