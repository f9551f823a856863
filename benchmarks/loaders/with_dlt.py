"""dlt at its fastest: data frames, which skip its row-by-row normaliser, and CSV files, which it loads by COPY."""

from pathlib import Path

import dlt
import dlt.common.libs.pyarrow  # Loaded before the clock starts.
from with_pandas import frames


def load(url: str, paths: list[Path]) -> None:
    pipeline = dlt.pipeline("anp", destination=dlt.destinations.postgres(url), dataset_name="loaded")
    data = (frame for path in paths for frame in frames(path))
    pipeline.run(data, table_name="prices", loader_file_format="csv")
