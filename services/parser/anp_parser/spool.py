"""Frames that wait on disk, so that memory does not grow with the file."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from uuid import uuid4

import polars as pl


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._paths: list[Path] = []

    def add(self, frame: pl.DataFrame) -> None:
        self._paths.append(self._folder / f"{uuid4()}.spool")
        frame.write_ipc(self._paths[-1])

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (pl.read_ipc(path) for path in self._paths)


def regroup(frames: Iterable[pl.DataFrame], rows: int) -> Iterator[pl.DataFrame]:
    """The same rows, in frames of about `rows`, none of them empty."""
    waiting: list[pl.DataFrame] = []
    for frame in frames:
        for part in frame.iter_slices(rows):
            if sum(map(len, waiting)) + len(part) > rows:
                yield pl.concat(waiting)
                waiting.clear()
            waiting.append(part)
    if waiting:
        yield pl.concat(waiting)
