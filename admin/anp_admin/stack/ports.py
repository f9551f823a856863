"""The API's ports in a local stack. They are checked before any service is restarted."""

from anp_admin.stack.environment import public_host
from anp_admin.stack.home import Home
from anp_contracts.errors import AnpError
from anp_runtime.listening import Address


def _named(home: Home, variable: str, lowest: int) -> int | None:
    if (text := home.settings["api"].get(variable)) is None:
        return None
    if not (text.isdecimal() and lowest <= int(text) < 2**16):
        raise AnpError(f"{variable} must be a port number, not {text!r}.")
    return int(text)


def choose(home: Home, serving: bool) -> None:
    """Sets the ports `api` and `public`. If the API is `serving`, those that it holds count as free."""
    held = (home.ports.get("api"), home.ports.get("public")) if serving else ()
    for port in filter(None, held):
        home.claim_port(port)  # It is free for a moment if the API restarts.
    private, public = _named(home, "ANP_HTTP_PORT", 0), _named(home, "ANP_API_PUBLIC_PORT", 1)
    for variable in ("ANP_HTTP_HOST", "ANP_API_PUBLIC_HOST"):
        if host := home.settings["api"].get(variable):
            try:
                Address(host, 0, variable).listen().close()
            except AnpError:
                raise AnpError(f"{variable} must be an address of this machine, not {host!r}.") from None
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
