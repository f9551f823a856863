"""Turns an exception into a sentence for the person at the terminal."""

import errno
import os
import re

import asyncpg
from obstore.exceptions import BaseError as BlobError
from obstore.exceptions import PermissionDeniedError, UnauthenticatedError
from pydantic import ValidationError

from anp_cli.output import printable
from anp_contracts.errors import AnpError
from anp_contracts.mistakes import mistakes
from anp_runtime.database import CONNECTION_ERRORS

# What was wrong, and what to do next.
_CAUSES = {
    errno.ENOENT: "it, or the folder for it, does not exist. Check the path",
    errno.EEXIST: "a file of that name is in the way. Move that file, or choose another path",
    errno.ENOTDIR: "a part of its path is a file, where a folder is needed. Check the path",
    errno.EISDIR: "it is a folder. Name a file",
    errno.EROFS: "its disk is read-only. Choose another place",
    errno.ENAMETOOLONG: "its name is too long. Choose a shorter one",
    **dict.fromkeys((errno.EACCES, errno.EPERM), "this user has no right to. Check its owner and its mode"),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "its disk is full. Free some space, then try again"),
}
# obstore, polars and pyarrow have the number and the path only in their text.
_NUMBER = re.compile(r"\(os error (\d+)\)")
_PATH = re.compile(r"(?<=[ '])/[^:'#]+?(?=[:'#]| not found|$)")


def _first_line(error: Exception) -> str:
    """obstore follows it with a dump of its own structures."""
    return str(error).partition("\n")[0].rstrip(".")


def _of_a_file(error: Exception) -> str:
    text = _first_line(error)
    number = int(found[1]) if (found := _NUMBER.search(text)) else getattr(error, "errno", None)
    path = getattr(error, "filename", None) or next(iter(_PATH.findall(text)), "a file or folder")
    cause = _CAUSES.get(number, os.strerror(number).lower()) if number else text
    return f"Cannot use {path}: {cause}."


def _of_the_blob_store(error: BlobError) -> str:
    if _PATH.search(text := _first_line(error)) and _NUMBER.search(text):
        return _of_a_file(error)
    if isinstance(error, PermissionDeniedError | UnauthenticatedError):
        return "The blob store refused this account. Check the AWS_* variables, and the bucket's policy."
    return f"The blob store failed. Check ANP_BLOB_URL and the AWS_* variables. It said: {text}."


def explain(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, AnpError):
        text = str(error)
    elif isinstance(error, ValidationError):
        # Settings come from the environment, and commands from options.
        is_setting = error.title.endswith(("Settings", "Stores"))
        text = mistakes(error, lambda field: f"ANP_{field.upper()}") if is_setting else mistakes(error)
    elif isinstance(error, BlobError):
        text = _of_the_blob_store(error)
    elif isinstance(error, OSError) and not isinstance(error, ConnectionError | TimeoutError):
        text = _of_a_file(error)
    elif isinstance(
        error, asyncpg.UndefinedTableError | asyncpg.UndefinedColumnError | asyncpg.UndefinedFunctionError
    ):
        text = f"The database is not of this release ({error}). Run `anp up`, or elsewhere `anp migrate`."
    elif isinstance(error, CONNECTION_ERRORS):
        cause = f" ({error})" if str(error) else ""
        text = f"Lost the connection{cause}. Work that was handed over goes on. See `anp status`."
    else:
        text = f"Unexpected {type(error).__name__}: {error}. Set ANP_DEBUG=1 for the traceback."
    return "\n".join(printable(line) for line in text.splitlines())
