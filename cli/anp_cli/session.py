"""The operator's connection to an installation: the local stack's, or the one that the environment names."""

import asyncio
import functools
import os
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, ParamSpec

import asyncpg
from pydantic import ValidationError

from anp_admin import OPERATOR_FILE
from anp_admin.kept import read_config
from anp_contracts.errors import AnpError
from anp_runtime.database import CONNECTION_ERRORS, Connection, connect
from anp_runtime.settings import Stores

P = ParamSpec("P")


def home_folder() -> Path:
    if named := os.environ.get("ANP_HOME"):
        return Path(named).expanduser().absolute()
    # PostgreSQL will not run as root, and no other user can enter root's home.
    return Path("/var/lib/anp") if os.geteuid() == 0 else Path.home() / ".local/share/anp"


def stores() -> Stores:
    """A command on a local stack also goes by the settings that its home keeps, such as the keys to S3."""
    if not os.environ.get("ANP_DATABASE_URL"):
        for name, text in (read_config(home_folder()) or {}).items():
            os.environ.setdefault(name, text)
    try:
        return Stores(_env_file=home_folder() / OPERATOR_FILE)
    except ValidationError as error:
        if all(fault["type"] != "missing" for fault in error.errors()):
            raise
        raise AnpError(
            f"There is no installation in {home_folder()}. Run `anp up`, or set ANP_HOME, "
            "or set ANP_DATABASE_URL, ANP_BROKER_URL and ANP_BLOB_URL."
        ) from None


@asynccontextmanager
async def database() -> AsyncIterator[Connection]:
    """A read-only connection. To change anything, send a command."""
    try:
        db = await connect(stores().database_url)
    except (*CONNECTION_ERRORS, asyncpg.PostgresError) as error:
        raise AnpError(f"Cannot reach the database ({error}). Is the stack running? Try `anp up`.") from None
    try:
        yield db
    finally:
        await db.close(timeout=2)


def blocking(command: Callable[P, Coroutine[Any, Any, None]]) -> Callable[P, None]:
    """Lets Typer call an async command."""

    @functools.wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        asyncio.run(command(*args, **kwargs))

    return run
