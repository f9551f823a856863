"""How large a file may be. The fetcher stops a download at these, and the parser a file that came by hand."""

from pydantic import BaseModel, PositiveInt

MIB = 2**20


class SizeLimits(BaseModel):
    max_archive_bytes: PositiveInt = 30 * MIB
    max_content_bytes: PositiveInt = 250 * MIB
    max_cnefe_bytes: PositiveInt = 1024 * MIB
