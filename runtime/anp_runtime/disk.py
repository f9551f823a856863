"""The room on the disks that a process writes to."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from anp_runtime import scratch


class Disk(NamedTuple):
    free_bytes: int
    is_low: bool


def blob_folder(blob_url: str) -> Path | None:
    return Path(unquote(urlsplit(blob_url).path)) if blob_url.startswith("file:") else None


def measure(blob_url: str, min_free_bytes: int) -> Disk:
    """The fuller of the blob store's disk and the temporary folder's. A local stack's servers share the latter."""
    folders = filter(None, (blob_folder(blob_url), scratch.PARENT))
    # A missing folder is a fault of whatever writes to it, so its nearest parent stands for it.
    least = min(
        shutil.disk_usage(next(filter(os.path.exists, (each, *each.parents)))).free for each in folders
    )
    return Disk(least, least < min_free_bytes)
