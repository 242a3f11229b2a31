"""Requests to an office, bounded in time, tries and size, through the system's proxy."""

import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import truststore

from costcast.errors import UnavailableError

REPLY_BYTES = 30_000_000
CONNECT_SECONDS = 4.0
# The seconds before each further try.
PAUSES = (0.5, 2.0)
_LONGEST_PAUSE = 10
_BUSY = (408, 429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Service:
    """`seconds` is how long one reply may take."""

    name: str
    address: str
    seconds: float


class _TransientError(Exception):
    """A failure that another try may fix, after the seconds that the office asks for."""

    def __init__(self, cause: str, pause: int = 0) -> None:
        super().__init__(cause)
        self.pause = min(pause, _LONGEST_PAUSE)


class Connection:
    """One round of downloads. A service that has failed in it is not waited for again."""

    def __init__(self) -> None:
        self._answered: set[Service] = set()
        self._failures: dict[Service, str] = {}
        try:
            # Redirects stay off, since a token's header would follow them to any host.
            self._client = httpx.Client(verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
        except (ImportError, ValueError, httpx.InvalidURL):
            # The setting may hold a password, so it is not shown.
            raise UnavailableError(
                "The proxy setting cannot be used. Set HTTPS_PROXY to an address such as "
                "http://proxy.example:8080, and clear ALL_PROXY."
            ) from None

    def close(self) -> None:
        self._client.close()

    def get(self, service: Service, query: Mapping[str, str]) -> tuple[int, bytes]:
        return self._send(service, self._client.build_request("GET", service.address, params=query))

    def post(
        self, service: Service, form: Mapping[str, str], headers: Mapping[str, str]
    ) -> tuple[int, bytes]:
        request = self._client.build_request("POST", service.address, data=form, headers=headers)
        return self._send(service, request)

    def _send(self, service: Service, request: httpx.Request) -> tuple[int, bytes]:
        """The HTTP status and the whole body."""
        pauses = list(PAUSES)
        while service not in self._failures:
            try:
                return self._try(service, request)
            except _TransientError as error:
                if pauses:
                    time.sleep(max(pauses.pop(0), error.pause))
                else:
                    self._failures[service] = f"{service.name} {error}. Try again later."
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                # A service that has not answered yet gets one try, so that offline is quick.
                if service in self._answered and pauses:
                    time.sleep(pauses.pop(0))
                else:
                    self._failures[service] = _unreachable(service, error)
        raise UnavailableError(self._failures[service])

    def _try(self, service: Service, request: httpx.Request) -> tuple[int, bytes]:
        timeout = httpx.Timeout(service.seconds, connect=CONNECT_SECONDS)
        request.extensions["timeout"] = timeout.as_dict()
        deadline = time.monotonic() + service.seconds
        try:
            reply = self._client.send(request, stream=True)
            try:
                self._answered.add(service)
                _check_status(service, reply)
                return reply.status_code, _body(service, reply, deadline)
            finally:
                reply.close()
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            raise _TransientError(f"gave no whole reply in {service.seconds:g} seconds") from None
        except (httpx.ReadError, httpx.WriteError, httpx.ProtocolError, httpx.DecodingError):
            raise _TransientError("broke off its reply") from None


def _check_status(service: Service, reply: httpx.Response) -> None:
    if reply.status_code in _BUSY:
        asked = reply.headers.get("Retry-After", "")
        raise _TransientError(
            f"is busy or out of order (HTTP {reply.status_code})",
            int(asked[:6]) if asked.isdecimal() else 0,
        )
    if reply.status_code == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
        raise httpx.ProxyError("407 Proxy Authentication Required")
    if httpx.codes.is_redirect(reply.status_code):
        raise UnavailableError(
            f"The request to {service.name} was redirected (HTTP {reply.status_code}), and "
            "Costcast follows no redirect. Sign in to the network if it asks you to, or upgrade "
            "Costcast if the service has moved."
        )


def _body(service: Service, reply: httpx.Response, deadline: float) -> bytes:
    body = bytearray()
    for chunk in reply.iter_bytes():
        body += chunk
        if len(body) > REPLY_BYTES:
            raise UnavailableError(
                f"{service.name} sent more than {REPLY_BYTES / 1e6:g} MB, which is no table of "
                "indices. Try again later."
            )
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("")
    return bytes(body)


def _unreachable(service: Service, error: httpx.TransportError) -> str:
    if isinstance(error, httpx.ProxyError):
        return (
            f"The proxy refused the request to {service.name} ({error}). Have it allow "
            f"{httpx.URL(service.address).host}, or give your login as "
            "HTTPS_PROXY=http://USER:PASSWORD@HOST:PORT."
        )
    if "certificate" in str(error).lower():
        return (
            f"{service.name} showed a certificate that this computer does not trust. If your "
            "office inspects traffic, have its certificate added to the system's store."
        )
    return (
        f"{service.name} cannot be reached ({str(error) or 'no answer'}). Check the internet "
        "connection, and set HTTPS_PROXY if your office has a proxy."
    )


@contextmanager
def as_file(body: bytes, name: str) -> Iterator[Path]:
    """A reply as the table reader takes it."""
    with TemporaryDirectory() as folder:
        try:
            (path := Path(folder) / name).write_bytes(body)
        except OSError as error:
            raise UnavailableError(
                f"{folder} cannot be written ({error.strerror}). Make room on that drive."
            ) from None
        yield path
