"""Current prices, summaries and stations as files, for `anp export` and for the API."""

import os

# Polars reads these when it loads. Left alone, it keeps a thread and a store of freed memory for every core.
os.environ.setdefault("POLARS_MAX_THREADS", "2")
os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1")
