"""The review gates. Counts go in, and reasons for doubt come out."""

from dataclasses import dataclass

from anp_contracts.messages.revisions import Doubt
from anp_contracts.messages.rows import Content


@dataclass(frozen=True)
class Gates:
    """Recorded with each verdict. Changing a threshold or a gate raises the version."""

    version: int = 1
    most_quarantined_percent: int = 1
    most_shrinkage_percent: int = 20


GATES = Gates()

STAGE_ONLY = Doubt(code="stage-only", message="It was staged on request, without publishing.")
KEPT_OUT = Doubt(code="kept-out", message="A person rejected or rolled back these same bytes.")


def doubts_about(content: Content, comparable: Content | None, gates: Gates = GATES) -> list[Doubt]:
    doubts = []
    quarantined, considered = content.rows.quarantined, content.rows.read - content.rows.skipped
    if quarantined * 100 > considered * gates.most_quarantined_percent:
        message = (
            f"{quarantined:,} of {considered:,} rows ({quarantined / considered:.1%}) are quarantined; "
            f"the limit is {gates.most_quarantined_percent}%."
        )
        doubts.append(Doubt(code="too-many-quarantined", message=message))
    if comparable is None:
        return doubts
    other = (
        "the revision that it replaces" if comparable.dataset == content.dataset else comparable.dataset.key
    )
    if (lost := comparable.volume - content.volume) * 100 > comparable.volume * gates.most_shrinkage_percent:
        message = (
            f"It has {lost / comparable.volume:.1%} fewer rows than {other} "
            f"({content.volume:,.0f} against {comparable.volume:,.0f}); the limit is {gates.most_shrinkage_percent}%."
        )
        doubts.append(Doubt(code="too-few-rows", message=message))
    if missing := [fuel for fuel in comparable.fuels if fuel not in content.fuels]:
        doubts.append(
            Doubt(code="missing-fuel", message=f"It has no {', '.join(missing)}, which {other} has.")
        )
    return doubts
