"""`anp run`."""

from importlib import import_module
from typing import Annotated

import typer

from anp_contracts.vocabulary import SERVICES


def run(service: Annotated[str, typer.Argument(help=", ".join(SERVICES))]) -> None:
    """Run one service in the foreground, as a container does.

    It reads ANP_DATABASE_URL, ANP_BROKER_URL and ANP_BLOB_URL.
    """
    if service not in SERVICES:
        raise typer.BadParameter(f"choose one of {', '.join(SERVICES)}")
    import_module(f"anp_{service}.app").service.run()
