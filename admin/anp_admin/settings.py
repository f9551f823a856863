"""Every setting that a service reads, and a check of values that starts nothing."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from pydantic.fields import FieldInfo

from anp_admin.packages import PACKAGES, folder_of
from anp_runtime.blobs import BlobSettings
from anp_runtime.notifications import NotifySettings
from anp_runtime.settings import Environment


@cache
def _classes() -> list[type[Environment]]:
    """A package keeps its settings in modules named `settings`, which load none of its other code."""
    found: list[type] = [BlobSettings, NotifySettings]
    for package in PACKAGES:
        for path in sorted((folder := folder_of(package)).rglob("settings.py")):
            module = import_module(".".join(path.relative_to(folder.parent).with_suffix("").parts))
            found += [each for each in vars(module).values() if isinstance(each, type)]
    return [each for each in dict.fromkeys(found) if issubclass(each, Environment)]


def known() -> dict[str, FieldInfo]:
    """By variable."""
    return {f"ANP_{name.upper()}": field for each in _classes() for name, field in each.model_fields.items()}


def _given_only(*_classes: object, init_settings: Any, **_other_sources: object) -> tuple[Any]:
    return (init_settings,)


def check(variables: Mapping[str, str]) -> None:
    """Raises the ValidationError that a service would. The caller's own environment plays no part."""
    values = {name[4:].lower(): value for name, value in variables.items() if name.startswith("ANP_")}
    for each in _classes():
        required = {name: "" for name, field in each.model_fields.items() if field.is_required()}
        apart = type(each.__name__, (each,), {"settings_customise_sources": classmethod(_given_only)})
        apart(**required | values)
