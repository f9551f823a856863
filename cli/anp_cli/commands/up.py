"""`anp up`, `anp down`, `anp scale` and `anp systemd`."""

import os
import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from anp_admin.stack import config, environment, lifecycle, packages, systemd
from anp_admin.stack.home import DEMO_FILE, Home
from anp_cli.commands.migrate import BrokerApiOption, BrokerOption, DatabaseOption
from anp_cli.output import heading, print_fields, progress_bar
from anp_cli.session import home_folder
from anp_contracts.vocabulary import SERVICES

MOST_REPLICAS = 16
OfflineOption = Annotated[
    bool, typer.Option("--offline", help="Contact no data source, until the next `anp up`.")
]
ScaleOption = Annotated[
    list[str] | None, typer.Option(metavar="SERVICE=N", help="Replicas of a service, if not 1. Repeatable.")
]


def _replicas(service: str, count: str) -> dict[str, int]:
    if service not in SERVICES:
        raise typer.BadParameter(f"{service!r} is not a service. Choose one of {', '.join(SERVICES)}.")
    if not count.isdecimal() or int(count) > MOST_REPLICAS:
        raise typer.BadParameter(f"{service} needs a number of replicas from 0 to {MOST_REPLICAS}.")
    return {service: int(count)}


def _all_replicas(scale: list[str] | None) -> dict[str, int]:
    return {name: n for each in scale or () for name, n in _replicas(*each.partition("=")[::2]).items()}


def _plain_url(name: str) -> str | None:
    """Whoever sets the plain variable means that server, unless it is just the operator's account again."""
    url = os.environ.get(name, "")
    return None if (urlsplit(url).username or "").endswith(("_operator", "_operator_login")) else url


def up(
    offline: OfflineOption = False,
    scale: ScaleOption = None,
    database_url: DatabaseOption = None,
    broker_url: BrokerOption = None,
    broker_api_url: BrokerApiOption = None,
) -> None:
    """Start the local stack in the background, and return when it is ready.

    ANP_HOME names its folder. The home keeps this command's ANP_* variables as its settings, until
    `anp config` or another `anp up` changes them. It also keeps the servers that it was given.
    """
    folder, replicas = home_folder(), _all_replicas(scale)
    given = {
        "database": database_url or _plain_url("ANP_DATABASE_URL"),
        "broker": broker_url or _plain_url("ANP_BROKER_URL"),
        "broker_api": broker_api_url,
    }
    external = {name: url for name, url in given.items() if url}
    if not {"database", "broker"} <= {*external, *Home.load(folder).external}:
        packages.installed()
    offline = offline or (folder / DEMO_FILE).exists()
    before = config.saved(folder)
    with config.changing(folder, config.of_caller()) as kept, progress_bar("Starting", None):
        settings = kept | (config.OFFLINE if offline else {})
        home = lifecycle.start(folder, settings, replicas=replicas, external=external, preferred_port=8000)

    offline = config.is_offline(settings)
    if changed := sorted({name for name, _ in before.items() ^ kept.items()}):
        print(f"Kept from this shell: {', '.join(changed)}. See `anp config`.", file=sys.stderr)
    if environment.shares_broker_account(home):
        print(
            "All services share the broker account given. --broker-api-url gives each its own.",
            file=sys.stderr,
        )
    print(f"The stack is up{', offline' if offline else ''}.\n")
    api, serving = environment.api_url(home), replicas.get("api", 1) > 0
    public = environment.public_url(home)
    web = {
        "API": f"{api}/docs",
        "public API": public and f"{public}/docs",
        "console": f"{api}/console",
        "console password": environment.console_password(home),
    }
    print_fields({"home": home.folder, "logs": home.folder / "logs", **(web if serving else {})})
    heading("Try next")
    print_fields(
        {
            "anp import FILE": "import a workbook or CSV that you have",
            "anp status": "see what is published" if offline else "watch the latest weeks arrive from ANP",
            "anp export prices": "write the current prices as CSV",
            "anp down": "stop, and keep the data",
        }
    )


def down() -> None:
    """Stop the local stack, and keep its data."""
    folder = home_folder()
    print(f"Stopped. The data stays in {folder}." if lifecycle.stop(folder) else f"Nothing runs in {folder}.")


def scale(
    service: Annotated[str, typer.Argument(help=", ".join(SERVICES))],
    count: Annotated[str, typer.Argument(metavar="N", help="With 0, its messages wait in its queue.")],
) -> None:
    """Run more or fewer replicas of one service of the local stack, until the next `anp up`."""
    lifecycle.change(home_folder(), replicas=_replicas(service, count))
    print(f"Replicas of the {service}: {int(count)}.")


def install_unit(
    offline: OfflineOption = False,
    scale: ScaleOption = None,
    folder: Annotated[
        Path | None, typer.Option(help="Write it here, and not in systemd's own folder.")
    ] = None,
    only_print: Annotated[bool, typer.Option("--print", help="Print the unit, and install nothing.")] = False,
) -> None:
    """Install a systemd unit that runs `anp up` for this home at boot, with the settings that the home keeps.

    It is a system unit for root, and a user unit for anyone else.
    """
    home = home_folder().resolve()
    options = ["--offline"] * offline + [f"--scale={name}={n}" for name, n in _all_replicas(scale).items()]
    text = systemd.unit(home, options)
    if only_print:
        print(text, end="")
        return
    path = systemd.unit_file(home, folder)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    systemctl = "systemctl" if systemd.is_system_wide() else "systemctl --user"
    steps = ["anp down", f"{systemctl} daemon-reload", f"{systemctl} enable --now {path.name}"]
    steps += [] if systemd.is_system_wide() else ["loginctl enable-linger"]
    print(f"Wrote {path}. To hand the stack over to systemd:\n", *steps, sep="\n  ")
