"""Locks that no other thread holds when the process forks, since a child could never take those."""

import os
import threading
import weakref
from _thread import RLock

TIMEOUT = 0.05  # seconds to wait for one lock while holding others

_locks: weakref.WeakSet[RLock] = weakref.WeakSet()
_listing = threading.RLock()
_held: list[RLock] = []


def new_lock() -> RLock:
    """Reentrant, so that a kernel can itself fork."""
    lock = threading.RLock()
    with _listing:
        _locks.add(lock)
    return lock


def _hold_all() -> None:
    """Wait for every effect to be between calls, so that a child gets each one whole."""
    while True:
        _listing.acquire()
        for lock in list(_locks):
            if not lock.acquire(timeout=TIMEOUT):
                break
            _held.append(lock)
        else:
            return
        _release_all()  # Its holder may be waiting for one of ours.
        with lock:
            pass


def _release_all() -> None:
    while _held:
        _held.pop().release()
    _listing.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_hold_all, after_in_parent=_release_all, after_in_child=_release_all)
