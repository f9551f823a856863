"""The API's ports in a local stack. They are checked before any service is restarted."""

from collections.abc import Mapping

from pydantic import TypeAdapter

from anp_admin.stack.environment import public_host
from anp_admin.stack.home import Home
from anp_contracts.errors import AnpError
from anp_runtime.listening import Address


def named(settings: Mapping[str, str]) -> tuple[int, int]:
    """The private and the public port that valid settings ask for, or 0. It needs no running stack."""
    for variable in ("ANP_HTTP_HOST", "ANP_API_PUBLIC_HOST"):
        if host := settings.get(variable):
            try:
                Address(host, 0, variable).listen().close()
            except AnpError:
                raise AnpError(f"{variable} must be an address of this machine, not {host!r}.") from None
    private, public = (
        TypeAdapter(int).validate_python(settings.get(name, 0))
        for name in ("ANP_HTTP_PORT", "ANP_API_PUBLIC_PORT")
    )
    if public and public == private:
        raise AnpError("ANP_API_PUBLIC_PORT and ANP_HTTP_PORT must differ.")
    return private, public


def choose(home: Home, serving: bool) -> None:
    """Sets the ports `api` and `public`. If the API is `serving`, those that it holds count as free."""
    held = (home.ports.get("api"), home.ports.get("public")) if serving else ()
    for port in filter(None, held):
        home.claim_port(port)  # It is free for a moment if the API restarts.
    private, public = named(home.settings["api"])
    if private:
        if not (private in held or home.claim_port(private)):
            raise AnpError(f"Port {private} is taken. Set ANP_HTTP_PORT to another, or unset it.")
        home.ports["api"] = private
    elif not serving:
        home.reserve_port("api")

    home.ports.pop("public", None)
    if public:
        if public == home.ports["api"]:
            raise AnpError(f"Port {public} is the console's. Set ANP_API_PUBLIC_PORT to another.")
        if public not in held:
            Address(public_host(home), public, "ANP_API_PUBLIC_PORT").listen().close()
        home.ports["public"] = public
