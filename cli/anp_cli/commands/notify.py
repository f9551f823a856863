"""`anp notify`."""

import typer

from anp_cli.session import stores
from anp_contracts.errors import AnpError
from anp_runtime.notifications import NotifySettings, send


def notify() -> None:
    """Send a test message from this machine to each address in ANP_NOTIFY_URL."""
    stores()
    if not (urls := NotifySettings().notify_urls):
        raise AnpError("Nobody is told of troubles yet. Try `anp config set ANP_NOTIFY_URL=URL`.")
    failed = False
    for number, url in enumerate(urls, 1):
        try:
            send(url, "anp-ingest: a test", "This is where you will hear that something needs a person.")
            print(f"Address {number}: sent.")
        except AnpError as error:
            failed = True
            print(f"Address {number}: {error}")
    raise typer.Exit(int(failed))
