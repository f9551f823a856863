"""Turns an exception into a sentence for the person at the terminal."""

from pydantic import ValidationError

from anp_cli.output import printable
from anp_contracts.errors import AnpError
from anp_runtime.database import CONNECTION_ERRORS


def explain(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, AnpError):
        text = str(error)
    elif isinstance(error, ValidationError):
        # Settings come from the environment, and commands from options.
        prefix = "ANP_" if error.title.endswith(("Settings", "Stores")) else ""
        faults = [(prefix + ".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors()]
        text = "; ".join(f"{name.upper() if prefix else name}: {message}" for name, message in faults)
    elif isinstance(error, OSError) and not isinstance(error, ConnectionError | TimeoutError):
        text = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    elif isinstance(error, CONNECTION_ERRORS):
        text = f"Lost the connection ({error}). Work that was handed over goes on. See `anp status`."
    else:
        text = f"Unexpected {type(error).__name__}: {error}. Set ANP_DEBUG=1 for the traceback."
    return "\n".join(printable(line) for line in text.splitlines())
