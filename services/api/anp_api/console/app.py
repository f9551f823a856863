"""The operator console, which the API mounts at /console."""

from starlette.applications import Starlette
from starlette.types import ASGIApp

from anp_runtime.work import Context


def create(context: Context) -> ASGIApp:
    return Starlette()
