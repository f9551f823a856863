"""Prices as people read them. Programs get milli-BRL."""

from collections.abc import Mapping
from typing import Any


def reais(milli: int) -> str:
    """Exact, with the third decimal only where there is one."""
    return f"{milli / 1000:.3f}".removesuffix("0")


def in_reais(record: Mapping[str, Any], sign: str = "R$ ") -> dict[str, Any]:
    """A record whose `price_milli: 5890`, and every field like it, has become `price: "R$ 5.89"`."""
    shown = {}
    for name, value in record.items():
        is_price = name.endswith("_milli") and value is not None
        shown[name.removesuffix("_milli")] = sign + reais(value) if is_price else value
    return shown
