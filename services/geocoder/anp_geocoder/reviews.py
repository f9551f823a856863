"""A person's review of a station's point, which is refused unless its evidence is new and independent."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass
from datetime import date
from uuid import UUID

from pydantic import TypeAdapter

from anp_contracts.coordinates import KNOWN_SRIDS, NEAR_M, Point, fault_of, metres
from anp_contracts.errors import Refused
from anp_contracts.messages.base import now
from anp_contracts.messages.directory import fact_subjects
from anp_contracts.messages.locations import (
    ADDRESS_FIELDS,
    ObservedPoint,
    Quality,
    ReviewLocation,
    RevokeLocation,
    seen_address,
)
from anp_contracts.sources import KINDS
from anp_contracts.text import fold
from anp_geocoder import backlog
from anp_geocoder.candidates import LINKED, Station
from anp_geocoder.choice import KnownCandidate, choose
from anp_geocoder.locating import candidates_of, locate, published
from anp_geocoder.settings import GeocoderSettings
from anp_runtime import decisions
from anp_runtime.database import Connection, Queries
from anp_runtime.outbox import Transaction

sql = Queries(__file__, "reviews.sql")

# A source that a person names by one of these is that family's data again.
_FAMILIES = {
    **{
        fold(name): provider.family
        for kind in KINDS.values()
        if (provider := kind.provider)
        for name in (provider.name, provider.family, provider.credit, *provider.other_names)
    },
    **dict.fromkeys(("NOMINATIM", "OSM", "OPENSTREETMAP"), "nominatim"),
}
_SAME_POINT_M = 0.2  # what rounding to six decimals can do


@dataclass(frozen=True)
class Witness:
    """An observation or a candidate, as a review records it. Its point is in EPSG:4326."""

    source: str
    observed_on: date | None
    latitude: float
    longitude: float
    crs: str | None
    checksum: str | None
    candidate_id: UUID | None = None

    @classmethod
    def of(cls, each: KnownCandidate) -> "Witness":
        return cls(each.provider, each.source_date, *each.point, None, each.checksum, each.candidate_id)

    @property
    def point(self) -> Point:
        return Point(self.latitude, self.longitude)

    @property
    def family(self) -> str | None:
        return _FAMILIES.get(fold(self.source))

    @property
    def is_linked(self) -> bool:
        return self.candidate_id is not None and self.source.startswith(f"{LINKED}:")

    def copies(self, other: "Witness") -> bool:
        """Another name for the source or the CRS does not make a point of the same day a new observation."""
        return (self.checksum is not None and self.checksum == other.checksum) or (
            self.observed_on == other.observed_on
            and metres(self.point, other.point) < _SAME_POINT_M
            and (fold(self.source) == fold(other.source) or other.candidate_id is not None)
        )


_WITNESSES = TypeAdapter(list[Witness])


@asynccontextmanager
async def deciding(tx: Transaction, command: ReviewLocation | RevokeLocation) -> AsyncIterator[Station]:
    """A decision about a point is also about the address that the station had."""
    station_id = command.station_id
    if not (stations := await published(tx.db, await backlog.take_one(tx.db, station_id))):
        raise Refused("Nothing was done, because no published file names this station now.")
    async with decisions.deciding(
        tx, command, [f"location {station_id}"], fact_subjects(station_id, ADDRESS_FIELDS)
    ):
        yield stations[0]


def _candidate(candidate_id: UUID, known: Sequence[KnownCandidate]) -> KnownCandidate:
    found = next((each for each in known if each.candidate_id == candidate_id), None)
    if found is None:
        raise Refused("This station has no such candidate. See `anp locations show`.")
    if found.fault or found.withdrawn or found.quality == Quality.APPROXIMATE:
        why = found.fault or ("withdrawn" if found.withdrawn else found.quality)
        raise Refused(
            f"The candidate from {found.provider} cannot serve in a review ({why}). Give an observation instead."
        )
    return found


async def _observed(db: Connection, observation: ObservedPoint) -> Witness:
    if observation.srid not in KNOWN_SRIDS:
        raise Refused(f"EPSG:{observation.srid} is not one of {', '.join(map(str, KNOWN_SRIDS))}.")
    if fault := fault_of(Point(observation.latitude, observation.longitude)):
        raise Refused(
            f"Latitude {observation.latitude}, longitude {observation.longitude} is no point in Brazil "
            f"({fault}). Check their order and their signs."
        )
    [point] = await db.fetch(sql.to_wgs84, observation.latitude, observation.longitude, observation.srid)
    crs = f"EPSG:{observation.srid}"
    return Witness(observation.source, observation.observed_on, point[0], point[1], crs, observation.sha256)


def _check(
    target: Witness, witnesses: Sequence[Witness], recorded: Sequence[Witness], max_age_days: int | None
) -> None:
    for n, witness in enumerate(witnesses):
        name = f"The evidence from {witness.source!r}"
        confirmed = [target] if target.candidate_id else []
        others = [*confirmed, *witnesses[:n], *(() if witness.candidate_id else recorded)]
        if original := next((other for other in others if witness.copies(other)), None):
            raise Refused(
                f"{name} repeats what {original.source!r} gave already: the same checksum, or the same day and "
                "point. A copy is no corroboration. Give an independent observation."
            )
        if witness.family and (witness is target or witness.family == target.family):
            raise Refused(f"{name} needs independent evidence: it cannot confirm its own provider's point.")
        if witness.candidate_id and (witness.is_linked or target.is_linked):
            raise Refused(
                f"{name} is not independent: a linked system may have copied its point from another provider. "
                "Give an observation instead."
            )
        age = (now().date() - witness.observed_on).days if witness.observed_on else None
        if age is not None and age < 0:
            raise Refused(f"{name} is dated {witness.observed_on}, which lies in the future.")
        if max_age_days is not None and (age is None or age > max_age_days):
            raise Refused(
                f"{name} is {'undated' if age is None else f'{age} days old'}, "
                f"and ANP_EVIDENCE_MAX_AGE_DAYS allows {max_age_days}. Give newer evidence."
            )
        if (apart := metres(witness.point, target.point)) > NEAR_M:
            raise Refused(f"{name} lies {apart:,.1f} m from the point, and must lie within {NEAR_M} m of it.")


async def review(
    db: Connection, station: Station, command: ReviewLocation, settings: GeocoderSettings
) -> str:
    if command.seen_address not in (None, seen_address(station.address)):
        raise Refused(
            f"Nothing was done, because a {station.source} file changed the address after you looked. It is now "
            f"{station.address['street']}, {station.address['number']}, {station.municipality}. Look again."
        )
    known = (await candidates_of(db, [station], settings))[station.key]
    rejections = choose(station.address, known, None).rejections
    witnesses = []
    for given in command.evidence:
        if isinstance(given, ObservedPoint):
            witnesses.append(await _observed(db, given))
            continue
        witnesses.append(Witness.of(_candidate(given, known)))
        if given in rejections and not rejections[given][1]:
            raise Refused(
                f"The candidate from {witnesses[-1].source} is rejected ({rejections[given][0]}), so it is no evidence."
            )
    target = (
        Witness.of(_candidate(command.candidate_id, known))
        if command.candidate_id
        else next((witness for witness in witnesses if not witness.candidate_id), None)
    )
    if target is None:
        raise Refused("Name the candidate to confirm, or give an observation whose point is to be taken.")
    in_force = _WITNESSES.validate_python(await db.fetchval(sql.evidence_in_force, station.key) or [])
    recorded = [*(Witness.of(each) for each in known if each.latitude is not None), *in_force]
    _check(target, witnesses, recorded, settings.evidence_max_age_days)

    [place] = await db.fetch(sql.placement, *target.point, station.ibge_code, settings.boundary_margin_m)
    if place["inside"] is False and not place["lead"]:
        raise Refused(
            f"The point lies neither in {station.municipality} nor in a municipality next to it. "
            "If the directory is wrong, correct it first with `anp stations edit`."
        )
    await db.execute(
        sql.record,
        *(station.key, "reviewed", *target.point, target.candidate_id, list(map(asdict, witnesses))),
        *(station.address, command.by, command.reason),
    )
    await locate(db, [station.key], settings)
    answer = f"The location is reviewed, at {target.latitude:.6f}, {target.longitude:.6f}."
    if place["lead"]:
        answer += f" It lies in municipality {place['lead']}; the station's own stays {station.municipality}."
    return answer


async def revoke(
    db: Connection, station: Station, command: RevokeLocation, settings: GeocoderSettings
) -> str:
    last = await db.fetchrow(sql.last_review, station.key)
    if last is None or last["action"] != "reviewed":
        raise Refused(f"This station has no review to revoke. {decisions.told(last) if last else ''}".strip())
    await db.execute(
        sql.record, station.key, "revoked", None, None, None, [], None, command.by, command.reason
    )
    location = (await locate(db, [station.key], settings))[station.key].location
    return f"The review is revoked. The location is now {location.quality if location else Quality.UNKNOWN}."
