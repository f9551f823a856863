"""Messages to people, through Apprise. It loads a hundred plug-ins, so it is imported only once an address is set."""

import logging
from typing import Any

from pydantic import Field, field_validator

from anp_contracts.errors import AnpError
from anp_runtime.settings import Environment


def _targets(urls: str) -> Any:
    import apprise

    # Its warnings may repeat an address, which holds a secret.
    logging.getLogger("apprise").setLevel(logging.CRITICAL)
    targets = apprise.Apprise(asset=apprise.AppriseAsset(app_id="anp-ingest", app_desc="anp-ingest"))
    return targets if targets.add(urls) else None


class NotifySettings(Environment):
    notify_url: str = Field(default="", repr=False)
    """Apprise's addresses, with spaces between them."""
    console_url: str | None = Field(default=None, pattern=r"^https?://[^\s?#]+$")
    """Where people open the console, for the links."""

    @property
    def notify_urls(self) -> list[str]:
        return self.notify_url.split()

    @field_validator("notify_url")
    @classmethod
    def _check_urls(cls, text: str) -> str:
        if not all(map(_targets, text.split())):
            raise ValueError("give an address that Apprise knows, such as json://HOST/PATH for a webhook")
        return text


def send(url: str, title: str, body: str) -> None:
    """It blocks. The text stays text where the target takes HTML."""
    targets = _targets(url)
    if not targets.notify(body, title, notify_type="warning", body_format="text"):
        raise AnpError(f"The {url.partition(':')[0]}:// address in ANP_NOTIFY_URL did not take the message.")
