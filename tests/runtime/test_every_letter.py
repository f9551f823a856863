"""Every message of every service dies, and is then replayed or discarded. The tests share one store."""

from contextlib import ExitStack
from itertools import count
from uuid import uuid4

import pytest

from anp_cli import generator as g
from anp_contracts.errors import Refused
from anp_contracts.messages import intake
from anp_contracts.messages.base import Command
from anp_contracts.messages.catalogue import MESSAGES
from anp_contracts.messages.dead_letters import DiscardDeadLetters, ReplayDeadLetters
from anp_contracts.messages.revisions import Withdraw
from anp_contracts.sources.resellers import ResellersQuery
from anp_contracts.stations import station_id
from tests.feeding import PERSON, command, described, feed, look, week

DECISIONS = pytest.mark.parametrize(
    "decision", [ReplayDeadLetters, DiscardDeadLetters], ids=["replay", "discard"]
)
STATIONS = g.stations(30)
WEEKS = count()

DOWNLOADING = ("listing.discovered", "download.due", "file.fetched", "rows.parsed", "rows.resolved")
OWN_TESTS = ("files.submit", "rows.quarantined", "file.recognised", "import.failed", "import.stuck")
# Any well-formed values do, since a refusal counts as handling.
FIELDS = PERSON | {
    **dict.fromkeys(("import_id", "revision_id", "station_id"), uuid4()),
    "uf": "SP",
    "name": "X",
    "ibge_code": 1,
    "system": "own",
    "cnpj": None,
    "batch": "0" * 64,
    "evidence": [uuid4()],
    "service": "nobody",
    "letter_ids": [],
    "keys": ["stale"],
    "sources": ["none"],
    "queries": [ResellersQuery(endpoint="combustivel")],
    "kind": "weekly-stations",
    "urls": ["https://nowhere.invalid/"],
}


def pairs(wanted):
    return [
        (topic, service) for topic, kind in MESSAGES.items() if wanted(topic) for service in kind.consumers
    ]


def is_plain(topic):
    return "import_" not in MESSAGES[topic].model_fields and topic not in OWN_TESTS


@pytest.fixture(scope="module")
def mirror(session_stack):
    session_stack.wipe()
    online = {"ANP_OFFLINE": "0", "ANP_SCHEDULE": "off"}
    with g.Mirror() as mirror, session_stack.configured("discovery", "fetcher", **mirror.env, **online):
        yield mirror


@pytest.fixture
def stack(session_stack, mirror):
    yield session_stack
    session_stack.settle()
    assert session_stack.sql("SELECT name FROM ops.imports WHERE outcome IN ('running', 'stuck')") == []
    assert session_stack.sql("SELECT topic FROM ops.dead_letters WHERE state = 'dead'") == []
    assert session_stack.sql("SELECT topic FROM ops.unfinished") == []


def new_week(bad_rows=0):
    rows = g.survey(STATIONS, day := week(next(WEEKS)))
    return day, g.station_workbook(rows + rows[:bad_rows])


def waiting(stack, service, letters=1):
    query = "SELECT letter_id FROM ops.dead_letters WHERE state = 'dead' AND service = $1 ORDER BY died_at"
    stack.wait_for(lambda: len(stack.sql(query, service)) >= letters)
    return [row[0] for row in stack.sql(query, service)]


def decide(stack, decision, service, letter_ids):
    answer = command(stack, decision, service=service, letter_ids=letter_ids)
    stack.settle()
    return answer


def hand_over(stack, *contents):
    run_id = uuid4()
    files = [described(stack, content, run_id, len(contents)) for content in contents]
    stack.send(intake.SubmitFiles(files=files))
    return [file.import_.import_id for file in files]


def test_every_message_has_a_test():
    follow_ups = ("revision.published", "revision.withdrawn")
    assert (
        pairs(lambda topic: not is_plain(topic) and topic not in DOWNLOADING + OWN_TESTS + follow_ups) == []
    )


@DECISIONS
@pytest.mark.parametrize(("topic", "service"), pairs(DOWNLOADING.__contains__))
def test_a_download_ends(stack, mirror, topic, service, decision):
    day, mirror.routes[url := g.weekly_url(week(0)).replace(".xlsx", f"{uuid4()}.xlsx")] = new_week()
    with stack.failing(service, topic):
        stack.send(intake.FetchFiles(kind="weekly-stations", urls=[url]))
        letters = waiting(stack, service)
        stack.settle()

    decide(stack, decision, service, letters)

    only_noted = service == "publisher" and topic != "rows.resolved"
    published = decision is ReplayDeadLetters or only_noted
    assert stack.sql("SELECT outcome FROM ops.imports WHERE url = $1", url)[0][0] == (
        "published" if published else "failed"
    )
    assert (
        bool(stack.sql("SELECT FROM official.prices WHERE collected_on BETWEEN $1 AND $1::date + 6", day))
        == published
    )


@DECISIONS
def test_the_files_of_a_hand_over_end(stack, decision):
    with stack.failing("fetcher", "files.submit"):
        imports = hand_over(stack, new_week()[1], new_week()[1])
        letters = waiting(stack, "fetcher")

    decide(stack, decision, "fetcher", letters)

    assert set(map(stack.outcome, imports)) == {"published" if decision is ReplayDeadLetters else "failed"}


@DECISIONS
def test_rejected_rows_are_kept_whatever_becomes_of_their_own_message(stack, decision):
    with stack.failing("publisher", "rows.quarantined"):
        [import_id] = hand_over(stack, new_week(bad_rows=1)[1])
        letters = waiting(stack, "publisher")
        stack.settle()

    decide(stack, decision, "publisher", letters)

    assert stack.outcome(import_id) == "published"
    assert len(stack.sql("SELECT FROM ops.quarantine WHERE import_id = $1", import_id)) == 1


@DECISIONS
def test_known_bytes_end(stack, decision):
    feed(stack, content := new_week()[1])
    with stack.failing("publisher", "file.recognised"):
        [again] = hand_over(stack, content)
        letters = waiting(stack, "publisher")

    decide(stack, decision, "publisher", letters)

    assert stack.outcome(again) == ("unchanged" if decision is ReplayDeadLetters else "failed")


@DECISIONS
@pytest.mark.parametrize("topics", [["import.failed"], ["import.failed", "import.stuck"]], ids=" and ".join)
def test_a_failure_ends_with_its_own_cause_and_its_sibling_publishes(stack, topics, decision):
    with ExitStack() as faults:
        for topic in topics:
            faults.enter_context(stack.failing("publisher", topic))
        bad, good = hand_over(stack, b"<html>", new_week()[1])
        letters = waiting(stack, "publisher", len(topics))

    for letter in reversed(letters):
        decide(stack, decision, "publisher", [letter])

    assert look(stack, bad)["error"]["code"] == "not-a-data-file"
    assert stack.outcome(good) == "published"


def test_a_sibling_publishes_though_the_message_that_it_waited_for_is_discarded(stack):
    with stack.failing("publisher", "import.stuck"), stack.failing("publisher", "import.failed"):
        bad, good = hand_over(stack, b"<html>", new_week()[1])
        letters = waiting(stack, "publisher", 2)
        stack.wait_for(lambda: stack.outcome(good) == "published")
    assert stack.outcome(bad) == "stuck"
    decide(stack, DiscardDeadLetters, "publisher", letters)


def test_a_replay_for_an_import_that_has_failed_is_refused_and_the_others_go(stack):
    with stack.failing("publisher", "file.fetched"):
        hand_over(stack, b"<html>", new_week()[1])
        letters = waiting(stack, "publisher", 2)
        stack.settle()

    with pytest.raises(Refused, match=r"publisher: 1 replayed\. The import of file has already failed"):
        decide(stack, ReplayDeadLetters, "publisher", letters)

    [left] = waiting(stack, "publisher")
    decide(stack, DiscardDeadLetters, "publisher", [left])


@pytest.mark.parametrize("discarded_first", [False, True])
@pytest.mark.parametrize(
    ("topic", "service"), pairs(lambda topic: topic in ("revision.published", "revision.withdrawn"))
)
def test_a_service_that_missed_a_publication_can_always_catch_up(
    stack, tmp_path, topic, service, discarded_first
):
    [station] = g.stations(1, 1000 + next(WEEKS))
    (page := tmp_path / "page.json").write_bytes(g.api_page([g.api_record(station)]))
    located = "SELECT FROM directory.locations WHERE station_id = $1 AND latitude IS NOT NULL"
    with stack.failing(service, topic):
        revision_id = feed(stack, page.read_bytes())["revision_id"]
        if topic == "revision.withdrawn":
            command(stack, Withdraw, revision_id=revision_id)
        letters = waiting(stack, service)
    if discarded_first:
        assert "can still be replayed" in decide(stack, DiscardDeadLetters, service, letters)
        assert [each["id"] for each in stack.json("status")["concerns"] if each["kind"] == "behind"] == [
            str(letters[0])
        ]
        if topic == "revision.published":
            assert f"anp dlq replay {letters[0]}" in stack.anp("import", page).stdout

    [replayed] = stack.json("dlq", "replay", str(letters[0])[:8], "--by", "Operator")
    stack.settle()

    assert replayed["state"] == "replayed"
    assert len(stack.sql(located, station_id(station.cnpj))) == (topic == "revision.published")
    assert stack.sql("SELECT FROM ops.dead_letters WHERE behind") == []
    with pytest.raises(Refused, match="Nothing was done"):
        command(stack, ReplayDeadLetters, service=service, letter_ids=letters, by="Another")


@pytest.mark.parametrize(("topic", "service"), pairs(is_plain))
def test_any_other_message_is_handled_only_if_it_is_replayed(stack, topic, service):
    kind = MESSAGES[topic]
    replayed, discarded = (kind(**FIELDS) if issubclass(kind, Command) else kind() for _ in range(2))
    with stack.failing(service, topic):
        for message in (replayed, discarded):
            stack.publish(topic, message.model_dump_json().encode(), exchange=f"anp.{service}")
        waiting(stack, service, 2)

    for message, decision in ((replayed, ReplayDeadLetters), (discarded, DiscardDeadLetters)):
        [(letter,)] = stack.sql(
            "SELECT letter_id FROM ops.dead_letters WHERE message_id = $1", message.message_id
        )
        command(stack, decision, service=service, letter_ids=[letter])

    handled = "SELECT message_id FROM ops.steps WHERE message_id = ANY($1)"
    ids = [replayed.message_id, discarded.message_id]
    assert stack.wait_for(lambda: [row[0] for row in stack.sql(handled, ids)]) == [replayed.message_id]
