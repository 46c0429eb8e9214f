"""The guard only judges addresses, so nothing here opens a connection."""

import threading

import pytest

from builder.engine.connectors.address_guard import AddressGuard
from builder.engine.errors import StepError

NOT_PUBLIC = [
    *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
    *("::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff0e::1"),
    *("::ffff:127.0.0.1", "::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::"),
]
PUBLIC = ["93.184.216.34", "2606:2800:220::1", "::ffff:93.184.216.34"]


def addresses(host, answers=(), allowed=()):
    return AddressGuard(frozenset(allowed), lambda host: list(answers)).addresses(host, 8080, seconds=5)


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_an_address_that_is_not_public_is_refused_however_it_is_named(address):
    for host, answers in ((address, []), ("shop.example", [address]), ("shop.example", [PUBLIC[0], address])):
        with pytest.raises(StepError, match=f"set SAYFLOW_ALLOW_HOSTS={host}") as refusal:
            addresses(host, answers)
        assert refusal.value.fault.code == "refused_host"


def test_public_addresses_pass():
    assert addresses("shop.example", PUBLIC) == PUBLIC


@pytest.mark.parametrize("entry", ["wiki.example", "wiki.example:8080"])
def test_an_allowed_host_passes(entry):
    assert addresses("wiki.example", ["10.1.2.3"], [entry]) == ["10.1.2.3"]


@pytest.mark.parametrize("entry", ["example", "wiki.example:81", "10.1.2.3"])
def test_allowing_one_host_allows_no_other(entry):
    with pytest.raises(StepError, match="not a public address"):
        addresses("wiki.example", ["10.1.2.3"], [entry])


def test_a_look_up_that_fails_or_hangs_says_that_the_host_is_not_found():
    def failing(host):
        raise OSError

    over = threading.Event()
    for resolver in (failing, lambda host: over.wait(10) and PUBLIC):
        with pytest.raises(StepError, match="cannot be found"):
            AddressGuard(frozenset(), resolver).addresses("shop.example", 80, seconds=0.05)
    over.set()
