"""The settings that a home keeps from one start to the next."""

import difflib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from anp_admin import settings
from anp_admin.kept import CONFIG_FILE, read_config
from anp_admin.stack import ports
from anp_admin.stack.environment import PASSED_ON, WITHHELD
from anp_admin.stack.home import DEMO_FILE, Home, exclusive, write_private
from anp_admin.stack.repair import BrokerFault
from anp_contracts.errors import AnpError
from anp_runtime.blobs import Blobs

OFFLINE = {"ANP_OFFLINE": "1"}


def is_setting(name: str) -> bool:
    """Libraries have variables of their own, which are taken as they come."""
    if name.startswith("ANP_"):
        return name in settings.known() and not name.startswith(WITHHELD)
    return name.upper().startswith(PASSED_ON) and not name.upper().startswith("ANP_")


def variable(typed: str) -> str:
    """The variable that a person means by `log-level`, `LOG_LEVEL` or `ANP_LOG_LEVEL`."""
    plain = typed.strip().upper().replace("-", "_")
    for name in (typed.strip(), plain, f"ANP_{plain}"):
        if is_setting(name):
            return name
    near = difflib.get_close_matches(
        f"ANP_{plain.removeprefix('ANP_')}", filter(is_setting, settings.known()), 1, 0.8
    )
    advice = f"Did you mean {near[0]}?" if near else "`anp config --all` lists them."
    raise AnpError(f"{typed} is not a setting that a home keeps. {advice}")


def is_offline(variables: Mapping[str, str]) -> bool:
    return TypeAdapter(bool).validate_python(variables.get("ANP_OFFLINE", False))


def of_caller() -> dict[str, str]:
    """The settings in this process's environment, whose `ANP_` names may be in either case."""
    named = {
        name.upper() if name.upper().startswith("ANP_") else name: text for name, text in os.environ.items()
    }
    return {name: text for name, text in named.items() if is_setting(name)}


def saved(folder: Path) -> dict[str, str]:
    if (kept := read_config(folder)) is not None:
        return kept
    if (folder / DEMO_FILE).exists():
        return {}
    # A home of format 1 has only the variables of its last start, where `--offline` and a default look like settings.
    home = Home.load(folder)
    last = home.settings.get("api", {}) | ({"ANP_BLOB_URL": home.blob_url} if home.blob_url else {})
    return {
        name: text
        for name, text in last.items()
        if is_setting(name) and name not in (*OFFLINE, "POLARS_MAX_THREADS")
    }


def _changed(before: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    # The services run in another folder, so the name of a file is made absolute.
    after = {**before} | {
        name: str(Path(text).absolute()) if text and name.endswith(("_CA", "_FILE", "_BUNDLE")) else text
        for name, text in changes.items()
    }
    after = {name: text for name, text in sorted(after.items()) if text}
    settings.check(after)
    ports.named(after)
    if "ANP_BLOB_URL" in after:
        Blobs(after["ANP_BLOB_URL"])  # Refuses a malformed one.
    elif "ANP_BLOB_URL" in before:
        raise AnpError(
            "ANP_BLOB_URL says where this home's files are. Move them, then set it to their new place."
        )
    return after


@contextmanager
def changing(folder: Path, changes: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """Gives all the settings, checked, and saves them if the block succeeds. An empty value takes a setting out."""
    if not folder.exists():
        _changed({}, changes)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with exclusive(folder / "config.lock"):
        if not (folder / CONFIG_FILE).exists():
            write_private(folder / CONFIG_FILE, json.dumps(saved(folder)))
        after = _changed(saved(folder), changes)
        save = partial(write_private, folder / CONFIG_FILE, json.dumps(after, indent=2))
        try:
            yield after
        except BrokerFault:  # The services have the settings all the same.
            save()
            raise
        save()
