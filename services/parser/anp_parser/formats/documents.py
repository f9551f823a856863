"""JSON: one value, or a value a line."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from anp_contracts.errors import BadFile
from anp_contracts.vocabulary import ErrorCode
from anp_parser.job import Limits
from anp_parser.limits import enforce

_NOT_SPACE = re.compile(r"\S")


def json_values(blocks: Iterable[str], limits: Limits) -> Iterator[Any]:
    """Each value in turn. One value is held whole, so it has the size limit of a workbook."""
    decoder = json.JSONDecoder(strict=False)
    text, line = "", 0
    fault = ""
    for block in blocks:
        text, position, fault = text + block, 0, ""
        while (position := _after_space(text, position)) < len(text):
            try:
                value, position = decoder.raw_decode(text, position)
            except json.JSONDecodeError as error:  # or only cut by the end of the block
                fault = f"{error.msg.removesuffix(' at')} at line {line + error.lineno}, column {error.colno}"
                break
            except (RecursionError, ValueError):
                fault = "a value is too deeply nested or too long"
                break
            yield value
        line += text.count("\n", 0, position)
        text = text[position:]
        enforce(limits, "max_archive_bytes", len(text), "A JSON value is unfinished after {} characters")
    if fault:
        raise BadFile(
            ErrorCode.MALFORMED_JSON, f"The JSON is damaged or cut off: {fault}. Download it again."
        )


def _after_space(text: str, position: int) -> int:
    found = _NOT_SPACE.search(text, position)
    return found.start() if found else len(text)
