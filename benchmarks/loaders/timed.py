"""Runs a loader and prints its seconds, without Python's start or its imports: timed.py LOADER URL FILE..."""

import sys
import time
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    name, url, *files = sys.argv[1:]
    loader = import_module(f"with_{name}")
    start = time.perf_counter()
    loader.load(url, [Path(file) for file in files])
    print(time.perf_counter() - start)
