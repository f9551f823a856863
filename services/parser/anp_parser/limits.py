"""The one wording for a file that is over a limit."""

from anp_contracts.errors import BadFile
from anp_contracts.vocabulary import ErrorCode
from anp_parser.job import Limits


def over_limit(limits: Limits, setting: str, finding: str) -> BadFile:
    return BadFile(
        ErrorCode.LIMIT_EXCEEDED,
        f"{finding}; the limit is {getattr(limits, setting):,}. ANP's files are well within it: "
        f"download the file again or, if it is genuine, raise ANP_{setting.upper()}.",
    )


def enforce(limits: Limits, setting: str, amount: int, finding: str) -> None:
    """Fail the file if `amount` is over the setting. `finding` has `{}` where the amount goes."""
    if amount > getattr(limits, setting):
        raise over_limit(limits, setting, finding.replace("{}", f"{amount:,}"))
