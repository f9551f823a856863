"""What `anp status` and the console's overview both report. The values are ready for JSON."""

from anp_contracts.vocabulary import SERVICES
from anp_readmodel.reports import Report, rows_of
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "status.sql")


async def overview(db: Connection) -> Report:
    """Health, freshness, and what needs a person."""
    services = {row.pop("service"): row for row in await rows_of(db, sql.services, SERVICES)}
    return {
        "services": services,
        "freshness": await rows_of(db, sql.freshness),
        "discoveries": await rows_of(db, sql.discoveries),
        "running": await db.fetchval(sql.running),
        "held": await rows_of(db, sql.held),
        "stuck": await rows_of(db, sql.stuck),
        "failed": await rows_of(db, sql.failed),
        "summary_disagreements": await rows_of(db, sql.summary_disagreements),
        "dead_letters": sum(service["dead_letters"] for service in services.values()),
        "unmatched_municipalities": await rows_of(db, sql.unmatched),
        "locations": {row["quality"]: row["stations"] for row in await db.fetch(sql.locations)},
    }
