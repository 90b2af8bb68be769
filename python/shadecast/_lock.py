"""One writer at a time for a target on a disk."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

#: Ends the name of the hidden file that is locked.
ENDING = ".shadecast-lock"


@contextmanager
def sole_writer(target: Path) -> Iterator[None]:
    """Refuses a target that another run is writing. The system lifts the lock of a run that is killed."""
    path = target.resolve().with_name(f".{target.resolve().name}{ENDING}")
    if path.parent.is_dir() and not os.access(path.parent, os.W_OK):
        # A finished result may still be checked there.
        yield
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        # A run that has just ended may have removed the file that was opened here.
        if not (_take(file.fileno()) and path.exists() and os.path.samestat(path.stat(), os.fstat(file.fileno()))):
            raise OSError(f"another run is writing {target}; wait for it, stop it, or name another target")
        try:
            yield
        finally:
            # Windows does not remove an open file.
            with suppress(OSError):
                path.unlink()


def _take(descriptor: int) -> bool:
    """A file system without locks lets every run pass."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EAGAIN, errno.EACCES)
    return True
