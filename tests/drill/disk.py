"""A small disk of the drill's own, which it may fill."""

import os
import shutil
import subprocess
from contextlib import contextmanager


@contextmanager
def small_disk(folder, megabytes):
    """Mounts a tmpfs on `folder`, which takes root on Linux. Yields whether that worked."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=711", "tmpfs", folder]
    mounted = subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(folder):
    assert folder.is_mount(), "Only the drill's own disk may be filled"
    ballast = folder / "ballast"
    try:
        with ballast.open("wb") as file:
            while free := shutil.disk_usage(folder).free:
                # Half at a time, since the desk is writing too.
                os.posix_fallocate(file.fileno(), ballast.stat().st_size, max(free // 2, 1))
        yield
    finally:
        ballast.unlink()
