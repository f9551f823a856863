"""Each service, the operator and the reader have an account of their own, on the database and on the broker."""

import base64
import hashlib
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from anp_contracts.errors import AnpError
from anp_contracts.vocabulary import SERVICES
from anp_runtime.topology import EXCHANGE, permissions

BROKER_ACCOUNTS = (*SERVICES, "operator")
ACCOUNTS = (*BROKER_ACCOUNTS, "reader")
"""Each is a group role, `anp_NAME`, that holds its rights, and a login that belongs to one database."""
STRICT_BROKERS = ("4.2.6", "4.3.0")
"""These releases of RabbitMQ ask for the `configure` right even to look at a queue, as a consumer and KEDA do."""


def _path(url: str) -> str:
    return unquote(urlsplit(url).path[1:])


def _signed(url: str, user: str, password: str) -> str:
    parts = urlsplit(url)
    credentials = f"{quote(user, safe='')}:{quote(password, safe='')}"
    return parts._replace(netloc=f"{credentials}@{parts.netloc.rpartition('@')[2]}").geturl()


def database_login(database: str, account: str) -> str:
    return f"{database}_{account}_login"


def database_url(admin_url: str, account: str, password: str) -> str:
    if not (database := _path(admin_url)):
        raise AnpError("The database URL must name a database, as in postgresql://user:password@host/anp.")
    return _signed(admin_url, database_login(database, account), password)


def broker_login(admin_url: str, account: str) -> str:
    return f"{_path(admin_url).strip('/') or 'anp'}_{account}"


def broker_url(admin_url: str, account: str, password: str) -> str:
    return _signed(admin_url, broker_login(admin_url, account), password)


def broker_definitions(
    admin_url: str, passwords: Mapping[str, str], with_admin: bool = False, version: str = ""
) -> dict[str, Any]:
    """The accounts and their rights, in the form that RabbitMQ imports."""
    vhost = _path(admin_url) or "/"
    users = {broker_login(admin_url, each): (passwords[each], permissions(each)) for each in BROKER_ACCOUNTS}
    if version in STRICT_BROKERS:
        for _, rights in users.values():
            rights["configure"] = rights["read"]
    if with_admin:
        admin = urlsplit(admin_url)
        rights = dict.fromkeys(("configure", "read", "write", "topics"), ".*")
        users[unquote(admin.username or "")] = (unquote(admin.password or ""), rights)
    definitions: dict[str, Any] = {
        "vhosts": [{"name": vhost}],
        "users": [],
        "permissions": [],
        "topic_permissions": [],
    }
    for name, (password, rights) in users.items():
        salt = hashlib.sha256(name.encode()).digest()[:4]
        hashed = base64.b64encode(salt + hashlib.sha256(salt + password.encode()).digest()).decode()
        who = {"user": name, "vhost": vhost}
        definitions["users"].append(
            {
                "name": name,
                "password_hash": hashed,
                "hashing_algorithm": "rabbit_password_hashing_sha256",
                "tags": [],
            }
        )
        definitions["permissions"].append(who | {key: rights[key] for key in ("configure", "read", "write")})
        definitions["topic_permissions"].append(
            who | {"exchange": EXCHANGE, "write": rights["topics"], "read": ".*"}
        )
    return definitions


async def create_on_broker(api_url: str, admin_url: str, passwords: Mapping[str, str]) -> None:
    """Create or update the accounts through RabbitMQ's management API, signed in as the admin."""
    import httpx

    admin = urlsplit(admin_url)
    auth = (unquote(admin.username or ""), unquote(admin.password or ""))
    try:
        async with httpx.AsyncClient(base_url=api_url, auth=auth, timeout=60, trust_env=False) as client:
            response = await client.get("api/overview")
            if response.is_success:
                version = response.json()["rabbitmq_version"]
                definitions = broker_definitions(admin_url, passwords, version=version)
                response = await client.post("api/definitions", json=definitions)
    except (ValueError, KeyError):
        raise AnpError("The broker's management URL answers, but not as RabbitMQ does. Check it.") from None
    except httpx.HTTPError as error:
        raise AnpError(f"Cannot reach the broker's management API ({error}). Check its URL.") from None
    if not response.is_success:
        raise AnpError(
            f"The broker's management API answered {response.status_code} to the new accounts. "
            "The admin account needs the `administrator` tag."
        )
