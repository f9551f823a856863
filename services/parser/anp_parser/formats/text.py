"""Bytes into text, a block at a time."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

import charset_normalizer

from anp_contracts.errors import BadFile
from anp_contracts.vocabulary import ErrorCode

BLOCK_BYTES = 4 * 1024 * 1024


def text_blocks(stream: IO[bytes]) -> Iterator[str]:
    """The text, with `\\n` for every kind of line end."""
    decoder: codecs.IncrementalDecoder | None = None
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    start = 0
    while True:
        block = stream.read(BLOCK_BYTES)
        # ASCII reads the same in each encoding, so the first block that has anything else decides.
        if decoder is None and not block.isascii():
            while block[-1] > 127 and len(block) < 2 * BLOCK_BYTES and (more := stream.read(2)):
                block += more
            match = charset_normalizer.from_bytes(
                block, cp_isolation=["utf_8", "cp1252", "utf_16"], threshold=1
            ).best()
            if match is None:
                raise _not_text(start)
            decoder = codecs.getincrementaldecoder(match.encoding.replace("utf_8", "utf_8_sig"))()
        try:
            text = decoder.decode(block, final=not block) if decoder else block.decode()
        except UnicodeError as error:
            raise _not_text(start + getattr(error, "start", 0)) from None
        yield line_ends.decode(text, final=not block)
        if not block:
            return
        start += len(block)


def _not_text(offset: int) -> BadFile:
    if not offset:
        return BadFile(
            ErrorCode.NOT_A_DATA_FILE,
            "The file is not a workbook, a ZIP, or text in UTF-8, UTF-16 or Windows-1252. "
            "Import the file as ANP publishes it.",
        )
    return BadFile(
        ErrorCode.MALFORMED_TEXT,
        f"The text changes its encoding, or is cut off, near byte {offset:,}. "
        "Download the file again, or save all of it as UTF-8.",
    )
