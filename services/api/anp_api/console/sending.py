"""Sends a form's commands to the services, and gathers their answers."""

from collections.abc import Sequence

from anp_contracts.errors import AnpError, Refused
from anp_contracts.messages.base import Command
from anp_runtime.database import CONNECTION_ERRORS, Queries, connect
from anp_runtime.operator import ask
from anp_runtime.settings import Stores
from anp_runtime.topology import BROKER_ERRORS

sql = Queries(__file__)

ANSWER_SECONDS = 15
CUT_OFF = "The database or the broker went away. See under Activity whether the command was carried out."


async def send(stores: Stores, commands: Sequence[Command]) -> str:
    answers, faults = [], []
    # The wait for a service that is down must not hold a connection that pages and probes need.
    db = await connect(stores.database_url)
    try:
        await db.execute(sql.be_the_operator)
        for command in commands:
            try:
                answers.append(await ask(db, stores.broker_url, command, ANSWER_SECONDS))
            except AnpError as error:
                faults.append(error)
            except (*BROKER_ERRORS, *CONNECTION_ERRORS):
                faults.append(AnpError(CUT_OFF))
    finally:
        await db.close()
    if faults:
        kind = Refused if all(isinstance(each, Refused) for each in faults) else AnpError
        raise kind(" ".join([*answers, *map(str, faults)]))
    return " ".join(answers)
