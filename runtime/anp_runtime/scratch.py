"""Temporary files that do not outlive a killed process for long.

Each process keeps its own in one folder, and holds a lock on it. A folder that nobody holds is removed.
"""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PARENT = Path(os.environ.get("TMPDIR") or "/tmp")
"""Python's own choice would turn to another folder while this one's disk is full."""
PREFIX = "anp-scratch-"
ABANDONED_SECONDS = 600


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


def sweep() -> None:
    """Remove the folders of processes that have ended."""
    for folder in PARENT.glob(f"{PREFIX}*"):
        with suppress(OSError), _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
            shutil.rmtree(folder)


def sweep_uploads(blob_folder: Path) -> None:
    """obstore writes a blob as `KEY#1` and then renames it, and its listings hide such a file."""
    for path in blob_folder.glob("*/*/*#*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                path.unlink()


@contextmanager
def own_folder() -> Iterator[Path]:
    """Inside the block, the temporary files of this process and of its children go into a folder of their own."""
    sweep()
    # It takes the name that others sweep only once it is locked.
    draft = Path(tempfile.mkdtemp(prefix=f".{PREFIX}", dir=PARENT))
    with _locked(draft, fcntl.LOCK_EX):
        folder = draft.rename(draft.with_name(draft.name[1:]))
        tempfile.tempdir = os.environ["TMPDIR"] = str(folder)
        try:
            yield folder
        finally:
            tempfile.tempdir = os.environ["TMPDIR"] = str(PARENT)
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing(target: Path) -> Iterator[BinaryIO]:
    """A file that takes the target's place once it is whole. Where Linux allows, it has no name until then."""
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        descriptor = os.open(target.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except (AttributeError, OSError):
        descriptor = os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            if not draft.exists():
                # Only with a `dir_fd`, which an absolute path ignores, does Python follow the link.
                os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
