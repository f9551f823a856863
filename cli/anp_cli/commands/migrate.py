"""`anp migrate`."""

import os
from typing import Annotated

import typer

from anp_admin import accounts
from anp_admin.migrate import migrate as migrate_database
from anp_cli.session import blocking
from anp_contracts.errors import AnpError
from anp_runtime import topology

DatabaseOption = Annotated[
    str | None,
    typer.Option(envvar="ANP_ADMIN_DATABASE_URL", help="An admin's URL of your own PostgreSQL with PostGIS."),
]
BrokerOption = Annotated[
    str | None, typer.Option(envvar="ANP_ADMIN_BROKER_URL", help="An admin's URL of your own RabbitMQ.")
]
BrokerApiOption = Annotated[
    str | None,
    typer.Option(
        envvar="ANP_ADMIN_BROKER_API_URL",
        help="That RabbitMQ's management address, through which each service gets an account of its own.",
    ),
]


@blocking
async def migrate(
    database_url: DatabaseOption = None,
    broker_url: BrokerOption = None,
    broker_api_url: BrokerApiOption = None,
) -> None:
    """Prepare a database and a broker for this release: accounts, tables and queues. It is safe to repeat.

    Each account's password comes from ANP_PASSWORD_NAME, for the seven services, OPERATOR and READER.
    A local stack does not need this command: `anp up` does the same.
    """
    if not (database_url and broker_url):
        raise AnpError(
            "Set ANP_ADMIN_DATABASE_URL and ANP_ADMIN_BROKER_URL. For a local stack, run `anp up`, which migrates."
        )
    variables = {account: f"ANP_PASSWORD_{account.upper()}" for account in accounts.ACCOUNTS}
    if missing := [name for name in variables.values() if not os.environ.get(name)]:
        raise AnpError(f"Every account needs a password. Set {', '.join(missing)}.")
    passwords = {account: os.environ[name] for account, name in variables.items()}
    applied = await migrate_database(database_url, passwords)
    print(f"Applied {', '.join(applied)}." if applied else "The database is up to date.")
    if broker_api_url:
        await accounts.create_on_broker(broker_api_url, broker_url, passwords)
    await topology.declare(broker_url)
    print(
        f"The broker's queues are in place. Its accounts {'are too' if broker_api_url else 'were left as they are'}."
    )
