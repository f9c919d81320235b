"""A connection to a TAK server, or a UDP address."""

import socket
import ssl
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import SplitResult

_PATIENCE_S = 10.0
_WRONG_NAME = (62, 64)  # OpenSSL's codes, for a host and for an IP address


class TakLink:
    """The server's certificate may have any of `names`. Every failure is an OSError, and closes the link."""

    def __init__(self, address: SplitResult, tls: ssl.SSLContext | None, names: list[str]) -> None:
        self._address, self._tls, self._names = (address.hostname or "", address.port or 0), tls, names
        self._is_udp = address.scheme == "udp"
        self._socket: socket.socket | None = None

    def _secured(self, tls: ssl.SSLContext, name: str, *other_names: str) -> socket.socket:
        try:
            made = tls.wrap_socket(socket.create_connection(self._address, _PATIENCE_S), server_hostname=name)
        except ssl.SSLCertVerificationError as error:
            if error.verify_code not in _WRONG_NAME:
                raise
            if not other_names:
                wanted = " or ".join(self._names)
                raise ConnectionError(f"its certificate is not for {wanted}; see --cot-server-name") from error
            return self._secured(tls, *other_names)
        # Under TLS 1.3, a server refuses a client's certificate only after the handshake.
        made.settimeout(1)
        with suppress(TimeoutError):
            if not made.recv(1):
                raise ConnectionError("it closed the connection")
        return made

    def connect(self) -> None:
        if self._is_udp:
            family, kind, _, _, address = socket.getaddrinfo(*self._address, type=socket.SOCK_DGRAM)[0]
            (made := socket.socket(family, kind)).connect(address)
        elif self._tls:
            made = self._secured(self._tls, *self._names)
        else:
            made = socket.create_connection(self._address, _PATIENCE_S)
        self._socket = made

    def _close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def is_open(self) -> bool:
        """A server sends everyone's events to everyone. Reading them off also shows whether it has gone."""
        try:
            while self._socket:
                self._socket.setblocking(False)
                if not self._socket.recv(1 << 16):
                    self._close()
        except (BlockingIOError, ssl.SSLWantReadError):
            pass
        except OSError:
            self._close()
        return self._socket is not None

    def send(self, events: Iterable[bytes]) -> None:
        assert self._socket
        try:
            self._socket.settimeout(_PATIENCE_S)
            for event in events:
                self._socket.sendall(event)
        except OSError:
            self._close()
            raise
