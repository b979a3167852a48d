"""HOST:PORT addresses."""

import ipaddress


def host_of(address: str) -> str:
    return address.rpartition(":")[0].strip("[]")


def is_loopback(address: str) -> bool:
    """Say whether HOST:PORT stays on this machine."""
    try:
        return host_of(address) == "localhost" or ipaddress.ip_address(host_of(address)).is_loopback
    except ValueError:
        return False
