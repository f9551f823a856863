"""`anp config`."""

import re
from typing import Annotated

import typer

from anp_admin import settings
from anp_admin.stack import config, environment, lifecycle
from anp_admin.stack.home import DEMO_FILE, Home
from anp_cli.output import JsonOption, print_json, print_table, printable, progress_bar
from anp_cli.session import home_folder
from anp_contracts.vocabulary import SERVICES

app = typer.Typer()

SECRET = re.compile(r"PASSWORD|SECRET|TOKEN|_KEY$|HEADERS|NOTIFY_URL")
AllOption = Annotated[bool, typer.Option("--all", help="Also those that have their default.")]


def _masked(name: str, text: str) -> str:
    return "(hidden)" if SECRET.search(name) else re.sub(r"(^|//)[^/]*@", r"\1(hidden)@", text)


def _default(name: str) -> str:
    field = settings.known().get(name)
    value = None if field is None or field.is_required() else field.default
    return ",".join(map(str, value)) if isinstance(value, tuple) else printable(value)


@app.callback(invoke_without_command=True)
def config_or_list(
    context: typer.Context, everything: AllOption = False, as_json: JsonOption = False
) -> None:
    if context.invoked_subcommand is None:
        list_settings(everything, as_json)


@app.command("list")
def list_settings(everything: AllOption = False, as_json: JsonOption = False) -> None:
    """The settings that the home keeps, with secrets hidden. `anp config` alone does the same."""
    values = {name: _masked(name, text) for name, text in config.saved(home_folder()).items()}
    names = sorted({*values, *filter(config.is_setting, settings.known() if everything else ())})
    if as_json:
        print_json({name: values.get(name) for name in names})
        return
    rows = [{"setting": name, "value": values.get(name), "default": _default(name)} for name in names]
    print_table(
        rows, ("setting", "value", "default"), "Every setting has its default. See `anp config --all`."
    )


@app.command()
def get(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Print one setting's value, secret or not, or else its default."""
    name, folder = config.variable(name), home_folder()
    generated = Home.load(folder).passwords.get("console") if name == "ANP_CONSOLE_PASSWORD" else None
    print(config.saved(folder).get(name) or generated or _default(name))


def _change(changes: dict[str, str]) -> None:
    folder = home_folder()
    with config.changing(folder, changes) as kept:
        if running := lifecycle.is_up(home := Home.load(folder)):
            # `anp up --offline` lasts until the next `anp up`, or until ANP_OFFLINE is given a value.
            by_option = config.is_offline(home.settings["fetcher"]) and not config.is_offline(
                config.saved(folder)
            )
            if (by_option and not changes.get("ANP_OFFLINE")) or (folder / DEMO_FILE).exists():
                kept = kept | config.OFFLINE
            each = {service: environment.settings_for(service, kept) for service in SERVICES}
            with progress_bar("Restarting", None):
                lifecycle.change(folder, settings=each, consuming=False)
    print("Saved, and in use." if running else "Saved for the next `anp up`.")


@app.command("set")
def set_settings(
    words: Annotated[list[str], typer.Argument(metavar="NAME VALUE | NAME=VALUE...")],
) -> None:
    """Change settings. A running stack restarts its services, unless a value is refused."""
    if len(words) == 2 and "=" not in words[0]:
        words = ["=".join(words)]
    if bare := [word for word in words if "=" not in word]:
        raise typer.BadParameter(
            f"{bare[0]} has no value. Write NAME=VALUE, and quote a value that has spaces."
        )
    changes = {config.variable(name): text for name, _, text in (word.partition("=") for word in words)}
    if len(changes) < len(words):
        raise typer.BadParameter("Give each setting only once.")
    _change(changes)


@app.command()
def unset(names: Annotated[list[str], typer.Argument(metavar="NAME...")]) -> None:
    """Give settings their defaults again."""
    _change({config.variable(name): "" for name in names})
