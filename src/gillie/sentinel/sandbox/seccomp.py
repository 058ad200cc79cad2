"""A seccomp filter that takes away the system calls which lead out of namespaces or deep into the kernel."""

import errno
import struct
from typing import NamedTuple


class Machine(NamedTuple):
    audit: int
    clone: int
    socket: int
    refused: dict[str, int]


_CLONE3 = 435
# Calls added since Linux 5.1 have one number everywhere: io_uring, the new mount calls, pidfd_getfd.
_SHARED = (425, 426, 427, 428, 429, 430, 431, 432, 433, 438, 442, 467)

# Each call's number on x86-64 and on AArch64.
_REFUSED = {
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "mount": (165, 40),
    "umount2": (166, 39),
    "pivot_root": (155, 41),
    "chroot": (161, 51),
    "unshare": (272, 97),
    "setns": (308, 268),
    "open_by_handle_at": (304, 265),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "syslog": (103, 116),
    "kexec_load": (246, 104),
    "kexec_file_load": (320, 294),
    "init_module": (175, 105),
    "finit_module": (313, 273),
    "delete_module": (176, 106),
}

MACHINES = {
    "x86_64": Machine(0xC000003E, 56, 41, {name: numbers[0] for name, numbers in _REFUSED.items()}),
    "aarch64": Machine(0xC00000B7, 220, 198, {name: numbers[1] for name, numbers in _REFUSED.items()}),
}

_LOAD, _EQUAL, _AT_LEAST, _ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16  # offsets in struct seccomp_data
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_X32 = 0x40000000
_NEW_NAMESPACE = 0x7E020000
# Unix, IPv4, IPv6 and netlink. Others, like vsock, are not held in by a network namespace.
_FAMILIES = (1, 2, 10, 16)


def program(machine: Machine) -> bytes:
    """Classic BPF. An instruction is its code, how many to skip if true and if false, and a value."""
    allow, refuse = (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _ERRNO | errno.EPERM)
    # Calls under another numbering would slip past the list.
    steps = [(_LOAD, 0, 0, _ARCHITECTURE), (_EQUAL, 1, 0, machine.audit), refuse]
    steps += [(_LOAD, 0, 0, _NUMBER), (_AT_LEAST, 0, 1, _X32), refuse]
    for number in (*machine.refused.values(), *_SHARED):
        steps += [(_EQUAL, 0, 1, number), refuse]
    # A filter cannot read clone3's flags. Told that it does not exist, libc falls back on clone.
    steps += [(_EQUAL, 0, 1, _CLONE3), (_RETURN, 0, 0, _ERRNO | errno.ENOSYS)]
    flags = [(_LOAD, 0, 0, _FIRST_ARGUMENT), (_ANY_BIT, 0, 1, _NEW_NAMESPACE), refuse, allow]
    steps += [(_EQUAL, 0, len(flags), machine.clone), *flags]
    families = [(_LOAD, 0, 0, _FIRST_ARGUMENT)]
    for family in _FAMILIES:
        families += [(_EQUAL, 0, 1, family), allow]
    steps += [(_EQUAL, 0, len(families) + 1, machine.socket), *families, refuse, allow]
    return b"".join(struct.pack("=HBBI", *step) for step in steps)
