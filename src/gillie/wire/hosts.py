"""Telling this computer from others, without the cost of importing an HTTP client."""

import ipaddress

FAKE_IPS = ipaddress.ip_network("198.18.0.0/15")  # what every name resolves to under some proxies


def is_private(host: str) -> bool:
    """On its face: what a name resolves to is not looked up."""
    try:
        return not ipaddress.ip_address(host.strip("[]")).is_global
    except ValueError:
        return is_loopback(host)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower().rstrip(".").rpartition(".")[2] == "localhost"
