"""Addresses to listen on."""

import ipaddress
import socket
from collections.abc import Iterable
from contextlib import suppress

from ibex.errors import UsageError

LOOPBACK = "127.0.0.1"


def interface_address(interface: str) -> str:
    from distributed.utils import get_ip_interface

    try:
        return get_ip_interface(interface)
    except ValueError as error:
        raise UsageError(f"On {socket.gethostname()}, {error}") from error


def address_facing(nodes: Iterable[str]) -> str:
    """This machine's address on the nodes' network. A login node's name often gives its public one."""
    for node in nodes:
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as route:
            route.connect((node, 1))  # Picks a route, and sends nothing.
            address: str = route.getsockname()[0]
            if not ipaddress.ip_address(address).is_loopback:
                return address
    try:
        return socket.gethostbyname(socket.gethostname())
    except OSError as error:
        raise UsageError(f"Cannot find this machine's address ({error}). Name an --interface.") from error
