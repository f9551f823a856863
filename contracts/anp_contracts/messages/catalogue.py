"""Every message, by topic. Bindings, broker permissions and the AsyncAPI document all follow from it."""

from anp_contracts.messages import (
    concerns,
    dead_letters,
    directory,
    external_ids,
    intake,
    locations,
    revisions,
    rows,
)
from anp_contracts.messages.base import Message

MESSAGES: dict[str, type[Message]] = {
    member.topic: member
    for module in (intake, rows, revisions, directory, external_ids, locations, dead_letters, concerns)
    for member in vars(module).values()
    if isinstance(member, type) and issubclass(member, Message) and hasattr(member, "topic")
}
