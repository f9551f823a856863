"""What `anp imports` and `anp revisions` tell a person, beside what they tell a program."""

from dataclasses import replace
from datetime import timedelta

import polars as pl

from anp_cli import generator as g
from anp_contracts.messages.revisions import RejectImport, RollBack
from anp_contracts.messages.rows import ImportFailed, Table
from anp_runtime.blobs import Blobs
from anp_runtime.frames import write_batch
from tests.feeding import PERSON, command, described, feed, outcome_of, week

ROWS = g.survey(g.stations(60, uf="SP", towns_per_state=1, lpg_share=0), week(0))


def edition(changed=0):
    return g.station_workbook([*(replace(row, price="7.77") for row in ROWS[:changed]), *ROWS[changed:]])


def printed(stack, *args):
    done = stack.anp(*args)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_prices_are_in_reais_and_a_report_says_when_it_stops(stack):
    feed(stack, edition())
    feed(stack, g.summary_workbook(ROWS))
    edited = feed(stack, edition(51))

    diff = printed(stack, "revisions", "diff", edited["dataset"])
    shown = printed(stack, "imports", "show", edited["import_id"])

    assert diff.count("price R$ 7.77") == 50
    assert "the first 50 of 51 changes" in diff
    assert "the first" not in printed(stack, "revisions", "diff", edited["dataset"], "--limit", 51)
    assert "max R$ 7.77" in shown
    assert "milli" not in diff + shown
    assert stack.json("revisions", "diff", edited["dataset"])["changes"][0]["after"]["price_milli"] == 7770
    assert "the newest 2" in printed(stack, "imports", "list", "--limit", 2)


def test_an_import_keeps_its_outcome_and_shows_what_became_of_it(stack):
    feed(stack, edition())
    outdated, bad = feed(stack, edition(1), stage_only=True), feed(stack, edition(2))
    assert "has taken its place" in printed(stack, "imports", "show", outdated["import_id"])
    assert [each["outcome"] for each in stack.json("imports", "list", "--status", "outdated")] == ["held"]

    command(stack, RollBack, revision_id=bad["revision_id"])

    assert [(each["outcome"], each["status"]) for each in stack.json("imports", "list")] == [
        ("published", "rolled-back"),
        ("held", "held"),
        ("published", "published"),
    ]
    assert "rolled-back" in printed(stack, "imports", "list").splitlines()[1]
    shown = printed(stack, "imports", "show", bad["import_id"])
    assert f"anp review approve {bad['import_id']}" in shown
    assert PERSON["reason"] in shown


def test_a_rejected_file_that_comes_again_shows_its_first_doubts(stack):
    first = feed(stack, edition(), stage_only=True)
    command(stack, RejectImport, import_id=first["import_id"])
    shown = printed(stack, "imports", "show", feed(stack, edition())["import_id"])
    assert first["doubts"][0]["message"] in shown.partition("Why it was first held")[2]


def test_rejected_rows_are_explained_and_their_cell_is_marked(stack):
    import_id = feed(stack, g.history_csv([replace(ROWS[0], price="0"), *ROWS[1:], ROWS[1]]))["import_id"]

    lines = printed(stack, "imports", "quarantine", import_id, "--limit", 2).splitlines()

    assert lines[:2] == ["Row 2: The price is zero. (zero-price)", "  Valor de Venda: 0"]
    assert "| >>0<< |" in lines[2]
    assert lines[3] == f"Row {len(ROWS) + 2}: It repeats row 3, and counts only once. (duplicate)"
    assert len(lines) == 5
    kept = stack.json("imports", "quarantine", import_id)
    assert [(each["column"], each["repeats_row"]) for each in kept] == [("Valor de Venda", None), (None, 3)]


def test_a_batch_that_an_earlier_release_queued_has_no_column_at_fault_and_still_opens(stack):
    rows = pl.DataFrame({"sheet": "S", "row": 7, "reason": "duplicate", "cells": '{"CNPJ": "1"}'})
    batch = stack.run(write_batch(Blobs(stack.blob_url), Table.QUARANTINE, rows))
    file = described(stack, b"earlier")
    stack.send(ImportFailed(import_=file.import_, code="no-rows", message="None.", quarantine=(batch,)))

    shown = printed(stack, "imports", "quarantine", outcome_of(stack, file)["import_id"])

    assert shown == "Row 7 of S: It repeats another row, and counts only once. (duplicate)\n  1\n"


def test_any_day_of_a_week_names_its_dataset_unless_several_cover_it(stack):
    feed(stack, edition())
    edited, _ = feed(stack, edition(1)), feed(stack, g.summary_workbook(ROWS))
    day = week(0) + timedelta(days=3)

    assert len(stack.json("revisions", "list", day)) == 3
    assert len(stack.json("imports", "list", "--dataset", f"weekly-stations/{day}")) == 2
    assert stack.json("revisions", "diff", f"weekly-stations/{day}")["to"] == str(edited["revision_id"])
    by = ("--by", "Operator", "--reason", "Wrong")
    assert "More than one dataset covers" in stack.anp("revisions", "rollback", day, *by).stderr
    for _ in range(2):  # The second is a repeat, and goes no further back.
        stack.json("revisions", "rollback", f"weekly-stations/{day}", *by)
    assert [each["state"] for each in stack.json("revisions", "list", "weekly-stations")] == [
        "rolled-back",
        "current",
    ]
