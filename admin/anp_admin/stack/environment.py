"""What each process of a local stack is told: its own accounts, and the caller's settings."""

import shlex
from collections.abc import Mapping

from anp_admin import OPERATOR_FILE, accounts
from anp_admin.stack import postgres, rabbitmq
from anp_admin.stack.home import Home, write_private

PASSED_ON = (
    "ANP_",
    "OTEL_",
    "AWS_",
    "POLARS_",
    "SSL_CERT_",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "FORWARDED_ALLOW_IPS",
)
WITHHELD = (
    "ANP_ADMIN_",
    "ANP_PASSWORD_",
    "ANP_DATABASE_URL",
    "ANP_BROKER_URL",
    "ANP_READER_URL",
    "ANP_API_URL",
    "ANP_API_PUBLIC_URL",
)
API_ONLY = ("ANP_CONSOLE_PASSWORD", "ANP_NOTIFY_URL", "ANP_HTTP_HOST", "ANP_HTTP_PORT", "ANP_API_PUBLIC_")


def settings_for(service: str, settings: Mapping[str, str]) -> dict[str, str]:
    hidden = WITHHELD if service == "api" else WITHHELD + API_ONLY
    return {name: value for name, value in settings.items() if not name.upper().startswith(hidden)}


def database_url(home: Home, account: str = "admin") -> str:
    admin = home.external.get("database") or postgres.admin_url(home)
    return admin if account == "admin" else accounts.database_url(admin, account, home.password(account))


def broker_url(home: Home, account: str = "admin") -> str:
    admin = home.external.get("broker") or rabbitmq.admin_url(home)
    if account == "admin" or shares_broker_account(home):
        return admin
    return accounts.broker_url(admin, account, home.password(account))


def shares_broker_account(home: Home) -> bool:
    """AMQP cannot create accounts. On another's broker, that takes its management API."""
    return "broker" in home.external and "broker_api" not in home.external


def api_url(home: Home) -> str:
    return f"http://127.0.0.1:{home.ports['api']}"


def public_host(home: Home) -> str:
    return home.settings["api"].get("ANP_API_PUBLIC_HOST", "127.0.0.1")


def public_url(home: Home) -> str | None:
    return f"http://{public_host(home)}:{home.ports['public']}" if "public" in home.ports else None


def console_password(home: Home) -> str:
    return home.settings["api"].get("ANP_CONSOLE_PASSWORD") or home.password("console")


def stores_of(home: Home, account: str) -> dict[str, str]:
    return {
        "ANP_DATABASE_URL": database_url(home, account),
        "ANP_BROKER_URL": broker_url(home, account),
        "ANP_BLOB_URL": home.blob_url or (home.folder / "blobs").as_uri(),
    }


def service_env(home: Home, service: str, replica: int) -> dict[str, str]:
    env = stores_of(home, service) | home.settings[service]
    if service == "api":
        port = home.ports["api"] if replica == 1 else 0
        env |= {"ANP_HTTP_PORT": str(port), "ANP_CONSOLE_PASSWORD": console_password(home)}
        if replica > 1:
            env.setdefault("ANP_CONSOLE_URL", api_url(home))  # Its own port is no address for a link.
            env.pop("ANP_API_PUBLIC_PORT", None)
    return env


def write_operator_file(home: Home) -> None:
    env = stores_of(home, "operator") | {
        "ANP_READER_URL": database_url(home, "reader"),
        "ANP_API_URL": api_url(home),
    }
    if public := public_url(home):
        env["ANP_API_PUBLIC_URL"] = public
    write_private(
        home.folder / OPERATOR_FILE, "".join(f"{name}={shlex.quote(url)}\n" for name, url in env.items())
    )
