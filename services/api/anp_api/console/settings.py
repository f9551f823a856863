"""The console's settings."""

import re
from typing import Annotated

from pydantic import Field, IPvAnyNetwork, StringConstraints, ValidationInfo, field_validator

from anp_runtime.settings import Environment


class ConsoleSettings(Environment):
    console_password: Annotated[str, StringConstraints(strip_whitespace=True)] = Field(default="", repr=False)
    """With none, nobody can sign in."""
    console_session_hours: float = Field(default=12, gt=0, le=24 * 365)
    console_proxies: tuple[IPvAnyNetwork, ...] = ()
    """The addresses from which `console_name_header` counts."""
    console_name_header: str | None = None
    """The header in which a proxy gives the name of the person that it has signed in. Nobody types a name then."""
    trace_url: str | None = None
    """The address of a trace in the operator's viewer."""

    @field_validator("console_name_header")
    @classmethod
    def _has_proxies(cls, header: str | None, info: ValidationInfo) -> str | None:
        if header and not re.fullmatch(r"[\w-]+", header, re.ASCII):
            raise ValueError("give only the header's name, such as X-Forwarded-User")
        if header and info.data.get("console_proxies") == ():
            raise ValueError("set ANP_CONSOLE_PROXIES too, to the addresses of the proxies that may send it")
        return header

    @field_validator("trace_url")
    @classmethod
    def _is_a_template(cls, url: str | None) -> str | None:
        if url and not (url.startswith(("http://", "https://")) and "{trace_id}" in url):
            raise ValueError("give an http:// or https:// address with {trace_id} where the ID goes")
        return url
