from pathlib import Path

import pytest

REAL_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def real_data():
    """ANP's and IBGE's own files. They hold personal numbers, so they are not part of the project."""
    if not REAL_DATA.is_dir():
        pytest.skip(f"no real ANP files in {REAL_DATA}")
    return REAL_DATA
