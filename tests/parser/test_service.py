from dataclasses import replace
from datetime import UTC, date, datetime
from types import SimpleNamespace

from anp_cli.generator import history_csv, station_workbook
from anp_contracts.messages.base import Source
from anp_parser import app
from anp_runtime.blobs import Blobs
from tests.parser.files import some_rows, with_sheet_xml


def test_each_file_gets_its_outcome_and_a_bad_one_leaves_the_service_up(stack, tmp_path):
    rows = some_rows(200)
    rows[0].price = "0"
    good = station_workbook(rows)
    far_off = '<row r="1048576"><c r="CQ1048576"><v>1</v></c></row></sheetData>'
    files = {
        "far-off.xlsx": with_sheet_xml(good, lambda xml: xml.replace("</sheetData>", far_off)),
        "no-rows.csv": history_csv(rows[:1]),
        "workbook.csv": good,
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    far, empty, week = (stack.import_files(tmp_path / name)[0] for name in files)
    assert (far["outcome"], far["error"]["code"]) == ("failed", "limit-exceeded")
    assert (empty["error"]["code"], empty["rows"]["quarantined"]) == ("no-rows", 1)
    assert (week["outcome"], week["reasons"]) == ("published", {"zero-price": 1})
    [again] = stack.import_files(tmp_path / "workbook.csv")
    assert (again["outcome"], again["revision_id"]) == ("unchanged", week["revision_id"])


async def test_today_is_the_day_of_the_fetch_in_sao_paulo(tmp_path):
    work = SimpleNamespace(blobs=Blobs(tmp_path.as_uri()))
    data = history_csv(replace(some_rows(1)[0], day=date(2025, 6, day)) for day in (19, 20))
    sha256 = await work.blobs.put("sources", data)
    async with app.warm_worker(work):
        evening, morning = [
            await app.read(
                Source(sha256=sha256, size=len(data), fetched_at=datetime(2025, 6, 20, hour, tzinfo=UTC)),
                work,
            )
            for hour in (2, 3)
        ]
    assert (evening.reasons, morning.reasons) == ({"future-date": 1}, {})
    assert all([await work.blobs.get("batches", batch.sha256) for batch in evening.batches])
