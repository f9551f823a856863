"""What the publisher tells Prometheus about the data."""

import math

from prometheus_client import Counter, Gauge

from anp_contracts.messages.rows import Content
from anp_runtime.database import Queries
from anp_runtime.work import Context

sql = Queries(__file__)

ROWS = Counter("anp_rows", "Rows of new revisions, by what became of them.", ["kind", "outcome"])
REJECTED = Counter("anp_rejected_rows", "Rows of new revisions that were not accepted.", ["reason"])
HELD = Gauge("anp_held_imports", "Imports that wait for a person.")
WEEK_AGE = Gauge("anp_newest_week_age_seconds", "Time since the newest published survey week ended.")


def count_rows(content: Content) -> None:
    for outcome, rows in content.rows.model_dump(exclude={"read"}).items():
        ROWS.labels(content.dataset.kind, outcome).inc(rows)
    for reason, rows in content.reasons.items():
        REJECTED.labels(reason).inc(rows)


async def measure(context: Context) -> None:
    [(held, age)] = await context.pool.fetch(sql.measure)
    HELD.set(held)
    WEEK_AGE.set(math.nan if age is None else age)
