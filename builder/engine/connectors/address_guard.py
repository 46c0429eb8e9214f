"""Keeps steps from connecting to private addresses, unless the host is allowed."""

import socket
from collections.abc import Callable
from concurrent.futures import Future
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from threading import Thread
from typing import TypeAlias

from builder.engine.errors import StepError

Resolver: TypeAlias = Callable[[str], list[str]]

GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")


def system_resolver(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


class AddressGuard:
    def __init__(self, allowed_hosts: frozenset[str], resolver: Resolver = system_resolver) -> None:
        self._allowed = allowed_hosts
        self._resolver = resolver

    def addresses(self, host: str, port: int, seconds: float, *, trusted: bool = False) -> list[str]:
        """Returns the host's checked addresses. Callers connect to these, since a second lookup could differ."""
        try:
            found = [str(ip_address(host))]
        except ValueError:
            found = self._resolve(host, seconds)
        written = f"[{host}]" if ":" in host else host
        if not trusted and self._allowed.isdisjoint((host, written, f"{written}:{port}")):
            for address in found:
                if not is_public(ip_address(address)):
                    subject = host if address == host else f"{host} leads to {address}, which"
                    raise StepError(
                        "refused_host",
                        f"{subject} is not a public address. To allow it, set SAYFLOW_ALLOW_HOSTS={host} "
                        "(with commas between hosts) and start Sayflow again.",
                        field="url",
                    )
        return found

    def _resolve(self, host: str, seconds: float) -> list[str]:
        answer: Future[list[str]] = Future()

        def ask() -> None:
            try:
                answer.set_result(self._resolver(host))
            except (OSError, UnicodeError):
                answer.set_result([])

        Thread(target=ask, daemon=True).start()  # getaddrinfo has no timeout
        try:
            found = answer.result(seconds)
        except TimeoutError:
            found = []
        if not found:
            raise StepError("unreachable", f"The host {host} cannot be found.", field="url")
        return list(dict.fromkeys(found))


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        inner = IPv4Address(address.packed[-4:]) if address in NAT64 else address.ipv4_mapped or address.sixtofour
        return is_public(inner) if inner else address in GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast
