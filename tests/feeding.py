"""Hands bytes to the running services, as the CLI or the fetcher would, and reads the outcomes."""

from datetime import date, timedelta
from uuid import uuid4

from anp_contracts.messages.base import Import, Source, now
from anp_contracts.messages.intake import SubmitFiles, SubmittedFile
from anp_runtime.blobs import Blobs
from anp_runtime.operator import ask

WEEK = date(2024, 6, 2)
PERSON = {"by": "Operator", "reason": "Checked against ANP's page"}


def week(number):
    return WEEK + timedelta(weeks=number)


def described(stack, content, run_id=None, run_size=1, url=None, stage_only=False, **source):
    sha256 = stack.run(Blobs(stack.blob_url).put("sources", content))
    return SubmittedFile(
        import_=Import(
            run_id=run_id or uuid4(), run_size=run_size, name="file", url=url, stage_only=stage_only
        ),
        source=Source(**{"sha256": sha256, "size": len(content), "fetched_at": now(), **source}),
    )


def look(stack, import_id):
    rows = stack.sql("SELECT * FROM ops.imports WHERE import_id = $1", import_id)
    return dict(rows[0]) if rows else None


def outcome_of(stack, file):
    def decided():
        found = look(stack, file.import_.import_id)
        return found and found["outcome"] != "running" and found

    return stack.wait_for(decided)


def feed_together(stack, *contents, **options):
    run_id = uuid4()
    files = [described(stack, content, run_id, len(contents), **options) for content in contents]
    stack.send(SubmitFiles(files=files))
    return [outcome_of(stack, file) for file in files]


def feed(stack, content, **options):
    return feed_together(stack, content, **options)[0]


def command(stack, kind, **fields):
    """The service's answer to a person's command."""
    stack.sql("SELECT 1", role="operator")
    return stack.run(
        ask(stack._connections["operator"], stack.broker_url("operator"), kind(**PERSON | fields))
    )


def prices(stack, view="official.prices", where="true", *args):
    query = f"SELECT cnpj, fuel, collected_on, price_milli FROM {view} WHERE {where}"
    return sorted(map(tuple, stack.sql(query, *args, role="reader")))


def prices_of(rows):
    return sorted((row.cnpj, row.fuel.value, row.day, row.price_milli) for row in rows)
