"""The AsyncAPI document. `python -m anp_contracts.asyncapi > contracts/asyncapi.json` renews it."""

import inspect
import json
from importlib.metadata import version
from typing import Any

from pydantic.json_schema import models_json_schema

from anp_contracts.messages.base import Message
from anp_contracts.messages.catalogue import MESSAGES

HEADERS = {
    "type": "object",
    "properties": {
        "anp-version": {"type": "integer", "description": "The schema version of the body. 1 if absent."},
        "traceparent": {"type": "string", "description": "W3C trace context."},
    },
}


def _channel(kind: type[Message]) -> dict[str, Any]:
    message = {
        "summary": (inspect.getdoc(kind) or "").split("\n\n")[0],
        "headers": {"$ref": "#/components/schemas/Headers"},
        "payload": {"$ref": f"#/components/schemas/{kind.__name__}"},
        "x-version": kind.version,
    }
    exchange = {"name": "anp", "type": "topic", "durable": True}
    return {
        "address": kind.topic,
        "messages": {kind.__name__: message},
        "bindings": {"amqp": {"is": "routingKey", "exchange": exchange}},
    }


def document() -> dict[str, Any]:
    _, schemas = models_json_schema(
        [(kind, "validation") for kind in MESSAGES.values()], ref_template="#/components/schemas/{model}"
    )
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "anp-ingest", "version": version("anp-ingest")},
        "defaultContentType": "application/json",
        "channels": {topic: _channel(kind) for topic, kind in MESSAGES.items()},
        "operations": {
            f"{party}.{action}.{topic}": {"action": action, "channel": {"$ref": f"#/channels/{topic}"}}
            for topic, kind in MESSAGES.items()
            for action, parties in (("send", kind.producers), ("receive", kind.consumers))
            for party in parties
        },
        "components": {"schemas": {"Headers": HEADERS, **schemas["$defs"]}},
    }


if __name__ == "__main__":
    print(json.dumps(document(), indent=1, ensure_ascii=False))
