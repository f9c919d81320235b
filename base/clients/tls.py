"""A TLS client's settings, from the files that users have: PEM or PKCS #12, whatever their names."""

import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_PEM = b"-----BEGIN "


@contextmanager
def _naming(path: str, fault: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) and not isinstance(error, ssl.SSLError) else fault
        raise ValueError(f"{path}: {cause}") from error


def _unpacked(content: bytes, password: str) -> tuple[Any, bytes]:
    """The key of a PKCS #12 file, if it has one, and its certificates as PEM."""
    from cryptography.hazmat.primitives.serialization import Encoding, pkcs12

    try:
        key, own, others = pkcs12.load_key_and_certificates(content, password.encode())
    except ValueError:
        key, own, others = pkcs12.load_key_and_certificates(content, None)
    return key, b"".join(each.public_bytes(Encoding.PEM) for each in (own, *others) if each)


def _trusting(path: str, password: str) -> ssl.SSLContext:
    with _naming(path, "it holds no certificate as PEM or PKCS #12, or the password is wrong"):
        if _PEM in (content := Path(path).read_bytes()):
            context = ssl.create_default_context(cafile=path)
        elif certificates := _unpacked(content, password)[1]:
            context = ssl.create_default_context(cadata=certificates.decode())
        else:
            raise ValueError
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # from Python 3.13 it refuses many home-made authorities
    return context


def _present_packed(context: ssl.SSLContext, content: bytes, password: str) -> None:
    from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, PrivateFormat

    key, chain = _unpacked(content, password)
    if not key:
        raise ValueError
    once = ssl.RAND_bytes(32).hex()
    with tempfile.NamedTemporaryFile() as file:  # `ssl` takes a key from nowhere else
        file.write(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(once.encode())) + chain)
        file.flush()
        context.load_cert_chain(file.name, password=once)


def client_context(ca: str | None, cert: str | None, key: str | None, password: str) -> ssl.SSLContext:
    """Without `ca` it trusts what the system does. A file that cannot be used is a ValueError, which names it."""
    context = _trusting(ca, password) if ca else ssl.create_default_context()
    if key:
        with _naming(key, "it is a key with no certificate" if not cert else "it is no PEM file"):
            if not cert or _PEM not in Path(key).read_bytes():
                raise ValueError
    if cert:
        with _naming(cert, "its key is missing or another's, or the password is wrong"):
            if _PEM in (content := Path(cert).read_bytes()):
                context.load_cert_chain(cert, key, password)
            else:
                _present_packed(context, content, password)
    return context
