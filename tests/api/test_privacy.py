import io
import json
import re

import openpyxl
import polars as pl

from tests.feeding import feed


def test_no_cpf_of_a_real_week_is_in_any_public_answer(api, stack, real_data):
    [path] = real_data.glob("weekly/revendas*2026-06-07*")
    sheet = openpyxl.load_workbook(path, read_only=True).active.iter_rows(max_col=3, values_only=True)
    owners = {cpf: row[1] for row in sheet for cpf in re.findall(r"\d{11}", f"{row[1]} {row[2]}")}
    assert len(owners) > 50
    revision = feed(stack, path.read_bytes())["revision_id"]
    stack.settle()

    stations = api.items("/stations", limit=200)
    masked = [each for each in stations if "***.***.***-**" in each["legal_name"]]
    assert (len(stations), len(masked) >= len(owners)) == (7386, True)
    answers = [
        stations,
        api.items("/prices/cheapest", fuel="LPG_P13", uf="SP", limit=200),
        api.items(f"/revisions/{revision}/stations", limit=1000),
        api.items(f"/revisions/{revision}/diff", limit=20_000),
        api.items("/revisions") + api.items("/changes"),
        [api.get(f"/stations/{each['station_id']}") for each in masked],
        [api.ask("/exports/stations", format=form).text for form in ("csv", "jsonl", "geojson")],
        pl.read_parquet(io.BytesIO(api.ask("/exports/stations", format="parquet").content)).write_csv(),
    ]
    for cpf, name in owners.items():
        assert api.items("/stations", q=cpf) == []
        answers.append(found := api.items("/stations", q=name.replace(cpf, "")))
        assert found
        answers.append(api.ask(f"/stations/by-cnpj/{cpf}").text)

    shown = set(re.findall(r"(?<!\d)\d{11,12}(?!\d)", json.dumps(answers) + stack.logs("api")))
    assert [number for number in shown if number[:11] in owners] == []
    indexed = {row["word"] for row in stack.sql("SELECT word FROM ops.postings")}
    assert not indexed & owners.keys()
