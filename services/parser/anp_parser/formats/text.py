"""Text in any encoding that ANP or a spreadsheet writes, as blocks of UTF-8."""

import codecs
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO

import charset_normalizer

from anp_contracts.errors import BadFile
from anp_contracts.vocabulary import ErrorCode

BLOCK_BYTES = 1024 * 1024
_ENCODINGS = ["utf_8", "cp1252", "utf_16"]


def utf8_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """A block may end inside a character. Whoever decodes them raises `broken_text` if that fails."""
    # ASCII reads the same in each encoding, so the first block that has anything else decides.
    while (block := stream.read(BLOCK_BYTES)) and block.isascii():
        yield block
    if not block:
        return
    while block[-1] > 127 and len(block) < BLOCK_BYTES + 1000 and (more := stream.read(2)):
        block += more
    encoding = _encoding(block)
    blocks = chain([block.removeprefix(codecs.BOM_UTF8)], iter(partial(stream.read, BLOCK_BYTES), b""))
    del block
    try:
        yield from blocks if encoding == "utf_8" else map(str.encode, codecs.iterdecode(blocks, encoding))
    except UnicodeError:
        raise broken_text("part of the way through") from None


def _encoding(sample: bytes) -> str:
    # The default threshold turns away text that it finds untidy, which a table of codes and numbers can be.
    if match := charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=10).best():
        return match.encoding
    raise BadFile(
        ErrorCode.NOT_A_DATA_FILE,
        "The file is not a workbook, a ZIP, or text in UTF-8, UTF-16 or Windows-1252. "
        "Import the file as ANP publishes it.",
    )


def broken_text(where: str) -> BadFile:
    return BadFile(
        ErrorCode.MALFORMED_TEXT,
        f"The text changes its encoding, or is cut off, {where}. Download the file again, or save all of it as UTF-8.",
    )
