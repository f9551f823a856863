"""Commands that a named person gives."""

from typing import Annotated

import typer

from anp_cli.output import print_json, printable
from anp_cli.session import stores
from anp_contracts.messages.base import Command
from anp_runtime.database import Connection
from anp_runtime.operator import ask

ByOption = Annotated[str, typer.Option("--by", envvar="ANP_BY", help="Your name, for the record.")]
ReasonOption = Annotated[str, typer.Option("--reason", help="Why, for the record.")]


async def decide(db: Connection, command: Command, as_json: bool) -> None:
    """Send a command, and print the service's answer."""
    answer = await ask(db, stores().broker_url, command)
    if as_json:
        print_json({"answer": answer})
    else:
        print(printable(answer))
