"""A second machine, as far as the network can tell: a namespace at the far end of a veth link."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ipaddress import IPv4Address

_FOR_BENCHMARKS = IPv4Address("198.18.0.0")
"""RFC 2544 sets this range aside, so no real host has an address in it."""


class Link:
    """`near` is this machine's address on it, and `far` the other's."""

    def __init__(self) -> None:
        self.name = f"fewmark{os.getpid()}"
        first = _FOR_BENCHMARKS + 4 * (os.getpid() % 2**15)
        self.near, self.far = str(first + 1), str(first + 2)
        self.enter = ["ip", "netns", "exec", self.name]
        """Runs the command that follows it on the other machine."""

    @contextmanager
    def cut(self) -> Iterator[None]:
        """No connection is closed: both ends just hear nothing."""
        _ip(f"-n {self.name} link set far down")
        try:
            yield
        finally:
            _ip(f"-n {self.name} link set far up")


@contextmanager
def linked() -> Iterator[Link]:
    """It needs root, and iproute2."""
    link = Link()
    with ExitStack() as undo:
        _ip(f"netns add {link.name}")
        undo.callback(_ip, f"netns delete {link.name}")
        _ip(f"link add {link.name} type veth peer name far netns {link.name}")
        undo.callback(_ip, f"link delete {link.name}")
        _ip(f"address add {link.near}/30 dev {link.name}")
        _ip(f"link set {link.name} up")
        _ip(f"-n {link.name} address add {link.far}/30 dev far")
        _ip(f"-n {link.name} link set far up")
        yield link


def _ip(words: str) -> None:
    subprocess.run(["ip", *words.split()], check=True)
