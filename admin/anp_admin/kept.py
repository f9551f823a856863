"""Reads the settings that a home keeps. Every command does, so this loads nothing heavy."""

import json
from pathlib import Path

from anp_contracts.errors import AnpError

CONFIG_FILE = "config.json"


def read_config(home: Path) -> dict[str, str] | None:
    try:
        return {name: str(value) for name, value in json.loads((home / CONFIG_FILE).read_bytes()).items()}
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, AttributeError) as error:
        raise AnpError(
            f"{home / CONFIG_FILE} is not a JSON object ({error}). Mend it, or remove it."
        ) from None
