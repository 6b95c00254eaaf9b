"""Makes this kernel act as an older or poorer one, for the programs that a test starts."""
import ctypes
import errno
import os

import pytest

libc = ctypes.CDLL(None, use_errno=True)
libseccomp = ctypes.CDLL("libseccomp.so.2")
libseccomp.seccomp_init.restype = ctypes.c_void_p

CLONE_NEWNS = 0x20000
MS_BIND, MS_REC, MS_PRIVATE = 0x1000, 0x4000, 0x40000
ACTION_ALLOW, ACTION_ERRNO = 0x7fff0000, 0x50000
MASKED_EQUAL = 7
UNAME26 = 0x20000


class Condition(ctypes.Structure):
    _fields_ = [("argument", ctypes.c_uint), ("operation", ctypes.c_int),
                ("mask", ctypes.c_uint64), ("value", ctypes.c_uint64)]


def has_flag(argument, flag):
    return Condition(argument, MASKED_EQUAL, flag, flag)


def equals(argument, value):
    return Condition(argument, MASKED_EQUAL, 0xffffffff, value)


def without(name, *conditions, error=errno.ENOSYS):
    """For Popen's `preexec_fn`: the call fails in that process and in all that it starts."""
    def install():
        context = ctypes.c_void_p(libseccomp.seccomp_init(ACTION_ALLOW))
        number = libseccomp.seccomp_syscall_resolve_name(name.encode())
        assert libseccomp.seccomp_rule_add_array(
            context, ACTION_ERRNO | error, number, len(conditions),
            (Condition * len(conditions))(*conditions)) == 0
        assert libseccomp.seccomp_load(context) == 0
    return install


def old_version():
    """For `preexec_fn`: uname says 2.6."""
    assert libc.personality(UNAME26) >= 0


def check(result):
    assert result == 0, os.strerror(ctypes.get_errno())


@pytest.fixture
def mount(make_user):
    """Mounts in a namespace that the test has to itself, and leaves before its folders go."""
    def mount_at(path, kind, source="none", flags=0):
        check(libc.mount(bytes(source) if flags & MS_BIND else b"none", os.fsencode(path),
                         kind.encode(), ctypes.c_ulong(flags), None))

    if os.geteuid() != 0:
        pytest.skip("only root can mount")
    folder = os.getcwd()
    with open("/proc/thread-self/ns/mnt") as earlier:
        check(libc.unshare(CLONE_NEWNS))
        try:
            mount_at("/", "", flags=MS_REC | MS_PRIVATE)
            yield mount_at
        finally:
            check(libc.setns(earlier.fileno(), CLONE_NEWNS))
            os.chdir(folder)
