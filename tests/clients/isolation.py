"""Runs a command in a network namespace that has only loopback: `isolation.py COMMAND...`."""

import ctypes
import fcntl
import os
import re
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1
# Some kernels put these in every new namespace. They are down and lead nowhere.
TUNNELS = re.compile(r"(tunl|sit|gre|gretap|erspan|ip_vti|ip6_vti|ip6tnl|ip6gre)0")


def interfaces() -> set[str]:
    return {name for _, name in socket.if_nameindex() if not TUNNELS.fullmatch(name)}


def assert_isolated() -> None:
    assert interfaces() == {"lo"}, (
        f"Real clients run only where there is no network, and this process has {interfaces()}. "
        "Use `make test-clients`."
    )


def isolate() -> None:
    """Moves this process, which must have one thread, and all that it starts."""
    user, group = os.geteuid(), os.getegid()
    # Root stays in its user namespace, or it could not run Postgres as another user.
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET | (CLONE_NEWUSER if user else 0)):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def main(command: list[str]) -> None:
    if sys.platform != "linux":
        sys.exit("Real clients run only in a network namespace, which takes Linux.")
    try:
        isolate()
    except OSError as error:
        sys.exit(
            f"Real clients need a network namespace, and none can be made: {error.strerror}. "
            "It takes root with CAP_SYS_ADMIN, or a kernel that lets users make user namespaces."
        )
    assert_isolated()
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
