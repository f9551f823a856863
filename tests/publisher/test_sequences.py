"""Seeded random sequences through the real services, judged only by what a reader can see."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from random import Random

from anp_cli import generator as g
from anp_contracts.errors import Refused
from anp_contracts.messages.base import now
from anp_contracts.messages.revisions import ApproveImport, RejectImport, RollBack, Withdraw
from anp_contracts.vocabulary import survey_week
from anp_publisher.lifecycle import Approved, apply
from anp_publisher.revisions import load
from tests.feeding import (
    as_if_read_by_an_older_parser,
    command,
    feed,
    look,
    prices,
    prices_of,
    week,
)
from tests.readmodel.checks import assert_latest_prices_are_the_newest

STATIONS = g.stations(96, uf="SP", lpg_share=1) + g.stations(4, 1, uf="AC", lpg_share=1)
ACTIONS = ("import",) * 3 + (
    "repeat",
    "replay",
    "reprocess",
    "approve",
    "approve",
    "reject",
    "roll back",
    "withdraw",
)


@dataclass(eq=False)
class File:
    rows: list
    workbook: bool

    def __post_init__(self):
        self.content = (g.station_workbook if self.workbook else g.history_csv)(self.rows)
        self.by_week = Counter(survey_week(row.day) for row in self.rows)
        self.days = {row.day for row in self.rows}

    def speaks_for(self, day):
        return survey_week(day) in self.by_week and (self.workbook or min(self.days) <= day <= max(self.days))


def owned_rows(files):
    """Rule 5, for files of one fuel."""

    def rank(file, day):
        rows = file.by_week[survey_week(day)]
        full = all(rows >= 0.8 * other.by_week[survey_week(day)] for other in files)
        ends = max(file.by_week)
        return file.workbook, full, full or day in file.days, ends, ends - min(file.by_week)

    owners = {
        day: max((file for file in files if file.speaks_for(day)), key=lambda file: rank(file, day))
        for day in set().union(*(file.days for file in files))
    }
    return [row for file in files for row in file.rows if owners[row.day] is file]


class Operators:
    def __init__(self, stack, seed):
        self.stack, self.random = stack, Random(seed)
        self.files, self.imports, self.barred, self.shown = {}, [], set(), defaultdict(list)

    def revisions(self):
        return {row["revision_no"]: row for row in self.stack.sql("SELECT * FROM ops.revisions")}

    def current(self):
        return {
            row["dataset"]: number for number, row in self.revisions().items() if row["state"] == "current"
        }

    def new_file(self):
        random, workbook = self.random, self.random.random() < 0.5
        stations = random.choice([STATIONS] * 3 + [STATIONS[3:], STATIONS[7:], STATIONS[:96], STATIONS[30:]])
        rows = g.surveys(
            stations, week(random.randrange(2)), 1 if workbook else random.randint(2, 3), len(self.files)
        )
        return File(list(rows), workbook)

    def hand_over(self, file, **source):
        result = feed(self.stack, file.content, **source)
        self.files[result["sha256"]] = file
        self.imports.append(result)

    def act(self, action, serial):
        stack, random = self.stack, self.random
        if action in ("import", "replay"):
            delay = timedelta(seconds=random.uniform(0, 5) if action == "replay" else 0)
            return self.hand_over(self.new_file(), fetched_at=now() - delay)
        held = [each for each in self.imports if look(stack, each["import_id"])["outcome"] == "held"]
        chosen = random.choice(held if held and action in ("approve", "reject") else self.imports)
        chosen, reason = look(stack, chosen["import_id"]), f"Step {serial}"
        if action == "reprocess":
            as_if_read_by_an_older_parser(stack, chosen)
            return self.hand_over(self.files[chosen["sha256"]], fetched_at=chosen["fetched_at"])
        if action == "repeat":
            return self.hand_over(self.files[chosen["sha256"]])
        if action in ("approve", "reject"):
            kind = ApproveImport if action == "approve" else RejectImport
            return command(stack, kind, import_id=chosen["import_id"], reason=reason)
        revisions, current = self.revisions(), sorted(self.current().values())
        number = random.choice(current) if current and action == "roll back" else chosen["revision_no"]
        kind = RollBack if action == "roll back" else Withdraw
        return command(stack, kind, revision_id=revisions[number]["revision_id"], reason=reason)

    def check_offers(self):
        """The views offer an approval exactly where the lifecycle would take one."""
        stack = self.stack
        imports = stack.sql("SELECT * FROM ops.imports")
        for each in imports:
            stored = stack.run(load(stack._connections["admin"], each["revision_no"]))
            try:
                taken = bool(apply(stored.history, Approved(each["revision_no"], each["fetched_at"])))
            except Refused:
                taken = False
            assert each["approvable"] == taken
            assert taken or each["status"] != "held"

    def check_pointers(self, action, before):
        """Rule 7."""
        revisions, after = self.revisions(), self.current()
        for dataset, number in after.items():
            if before.get(dataset) != number and action not in ("roll back", "withdraw"):
                assert action not in ("repeat", "reject")
                assert action == "approve" or revisions[number]["sha256"] not in self.barred
                self.shown[dataset].append(number)
        remaining = {
            dataset: [n for n in shown if not revisions[n]["rolled_back"]]
            for dataset, shown in self.shown.items()
        }
        assert after == {dataset: shown[-1] for dataset, shown in remaining.items() if shown}
        public = {row["sha256"] for row in revisions.values() if row["state"] in ("current", "superseded")}
        self.barred = {row["sha256"] for row in revisions.values()} - public

    def check_rows(self, action, before):
        revisions, after = self.revisions().values(), prices(self.stack)
        current = [self.files[row["sha256"]] for row in revisions if row["state"] == "current"]
        assert after == prices_of(owned_rows(current)), "rule 5"

        if action in ("import", "repeat", "replay", "reprocess"):
            changed = {survey_week(day) for _, _, day, _ in set(before) ^ set(after)}
            had, has = (
                {(cnpj, survey_week(day)) for cnpj, _, day, _ in rows if survey_week(day) in changed}
                for rows in (before, after)
            )
            assert len(had - has) <= 0.05 * max(len(had), 100 * len(changed)), "rule 9"
            acre = {each.cnpj for each in STATIONS[96:]}
            assert {w for cnpj, w in had if cnpj in acre} <= {w for cnpj, w in has if cnpj in acre}, "rule 9"

        shown = "SELECT cnpj FROM directory.stations"
        assert {cnpj for cnpj, *_ in after} <= {row[0] for row in self.stack.sql(shown)}, "rule 8"
        if action in ("roll back", "withdraw"):
            public = [
                self.files[row["sha256"]] for row in revisions if row["state"] in ("current", "superseded")
            ]
            assert {row[0] for row in self.stack.sql(shown)} == {
                row.cnpj for file in public for row in file.rows
            }


def test_the_rules_hold_after_every_step_of_a_random_sequence(stack, seed):
    operators, moved = Operators(stack, seed), 0
    for serial in range(70):
        action = operators.random.choice(ACTIONS) if serial else "import"
        pointers, rows = operators.current(), prices(stack)
        with suppress(Refused):
            operators.act(action, serial)
        operators.check_pointers(action, pointers)
        operators.check_rows(action, rows)
        if serial % 3 == 0:
            operators.check_offers()
        moved += pointers != operators.current()
        assert_latest_prices_are_the_newest(stack)
    assert moved > 15
    assert stack.sql("SELECT last_error FROM ops.dead_letters") == []
