"""Checks on a ZIP before anything in it is read. No member is ever extracted, so no name becomes a path."""

from io import BytesIO
from pathlib import PureWindowsPath
from xml.etree.ElementTree import ParseError
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from anp_contracts.errors import BadFile
from anp_contracts.vocabulary import ErrorCode

_MOST_MEMBERS = 2000
_LONGEST_PROLOG = 64 * 1024


def malformed_zip(problem: str) -> BadFile:
    return BadFile(ErrorCode.MALFORMED_ZIP, f"The ZIP or workbook {problem}. Download it again.")


def members_of(archive: ZipFile) -> list[ZipInfo]:
    members = archive.infolist()
    if len(members) > _MOST_MEMBERS:
        raise BadFile(
            ErrorCode.LIMIT_EXCEEDED,
            f"The ZIP has {len(members):,} members; the limit is {_MOST_MEMBERS:,}. Import the data file by itself.",
        )
    seen: set[PureWindowsPath] = set()
    for member in members:
        path, name = PureWindowsPath(member.filename), repr(member.filename[:80])
        if path.anchor or ".." in path.parts:
            raise malformed_zip(f"has a member, {name}, whose path leads outside it")
        if path in seen:
            raise malformed_zip(f"has two members named {name}")
        if member.flag_bits & 1 or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadFile(
                ErrorCode.MALFORMED_ZIP,
                f"The ZIP's member {name} is encrypted or compressed in an unusual way. Unpack it, and import that.",
            )
        # Deflate adds next to nothing to data that it cannot shrink.
        if member.compress_size > member.file_size * 1.2 + 1024:
            raise malformed_zip(f"understates the size of its member {name}")
        seen.add(path)
    return [member for member in members if not member.is_dir()]


def refuse_doctypes(archive: ZipFile, members: list[ZipInfo]) -> None:
    """Entities can be declared only before a part's first element, so that is as far as this reads."""
    for member in members:
        if not member.filename.lower().endswith((".xml", ".rels")) or not member.file_size:
            continue
        try:
            with archive.open(member) as part:
                next(iterparse(BytesIO(part.read(_LONGEST_PROLOG)), events=("start",), forbid_dtd=True))
        except DefusedXmlException:
            problem = "declares a DOCTYPE or entities, which no spreadsheet program writes"
        except (ParseError, ValueError, LookupError) as error:
            problem = f"is not well-formed XML ({error})"
        else:
            continue
        raise BadFile(
            ErrorCode.MALFORMED_XML,
            f"The workbook's part {member.filename[:80]!r} {problem}. Download it again.",
        )
