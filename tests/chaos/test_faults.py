"""Real weeks are imported again and again, by two replicas of each service, while things break.

The seed fixes which faults come, and in what order. Where they catch the work is up to the machine.
"""

import shutil
import time
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import date
from random import Random
from threading import Event, Thread

import psutil
import pytest

from anp_admin.stack import pids
from anp_cli.generator import Mirror, weekly_listing, weekly_url
from anp_contracts.messages.intake import Discover
from anp_contracts.sources.weekly import WEEKLY_LISTING
from anp_contracts.vocabulary import SERVICES
from anp_runtime.database import connect
from tests.chaos.faults import FAULTS, OUTAGES, Shuffler, own_disk, plan, prepare_blob_store
from tests.harness import Stack, wait_for

VISIBLE = "SELECT revision_id, count(*), count(station_id), sum(price_milli) FROM official.prices GROUP BY 1"
LAST_CHANGE = "SELECT max(change_no) FROM official.changes"
DECIDED = "SELECT count(*) FROM ops.imports WHERE outcome <> 'running'"
PROGRESS = f"SELECT extract(epoch FROM clock_timestamp() - max(finished_at)), ({DECIDED}) FROM ops.steps"
REMEMBER = """
INSERT INTO runtime.inbox (service, message_id, topic, started_at, finished_at, refused)
SELECT service, id, 'earlier', at, at, false
FROM unnest($1::text[], $2::uuid[], $3::timestamptz[]) AS old (service, id, at)
"""
# What doubling would show in, though no public view might.
TALLIES = """
SELECT (SELECT count(*) FROM ops.observations) AS stored_prices,
       (SELECT count(*) FROM ops.archive) AS archived_files,
       (SELECT count(*) FROM ops.decisions) AS verdicts,
       (SELECT count(*) FROM official.pointers) AS pointer_moves,
       (SELECT count(*) FROM ops.revisions) AS revisions,
       (SELECT count(DISTINCT sha256) FROM ops.revisions) AS files,
       (SELECT count(*) FROM ops.steps WHERE topic = 'revision.published') AS publications_heard,
       (SELECT count(DISTINCT message_id) FROM runtime.sent WHERE topic ~ '^(file|rows|revision)[.]') AS events
"""


def despite_outages(function):
    def attempt():
        with suppress(*OUTAGES):
            return function()

    return attempt


@pytest.fixture
def weeks(request, real_data):
    """By their Sundays. From 2024-06-30 they are short of rows, so some publish and some are held."""
    found = {date.fromisoformat(path.stem[13:23]): path for path in real_data.glob("weekly/revendas*2024*")}
    quick = request.config.getoption("--faults") < 50
    return dict(sorted(found.items())[4:8] if quick else sorted(found.items()))


@pytest.fixture
def doomed(weeks, tmp_path, tmp_path_factory, caplog):
    for library in ("aiormq", "aio_pika"):  # They log each attempt to reconnect.
        caplog.set_level("CRITICAL", library)
    routes = {weekly_url(week): path for week, path in weeks.items()}
    with (
        Mirror(routes | {WEEKLY_LISTING: weekly_listing(weeks, summaries=False)}) as mirror,
        own_disk(tmp_path),
    ):
        retries = {"ANP_RETRY_DELAYS": "[0.2, 0.5, 1, 1, 2, 2, 4]"}
        settings = mirror.env | retries | {"ANP_OFFLINE": "0", "ANP_SCHEDULE": "off"}
        with Stack.started(tmp_path / "home", settings, replicas=dict.fromkeys(SERVICES, 2)) as stack:
            prepare_blob_store(stack)
            yield stack
        print(
            f"The logs are in {shutil.copytree(stack.folder / 'logs', tmp_path_factory.mktemp('faults') / 'logs')}"
        )
    for bulky in ("postgres", "rabbitmq", "sources", "batches"):
        shutil.rmtree(stack.folder / bulky, ignore_errors=True)


def result(stack):
    outcomes = stack.sql("SELECT dataset, outcome FROM ops.imports")
    return (
        stack.fingerprint()
        | dict(stack.sql(TALLIES)[0])
        | {"outcomes": sorted(map(tuple, outcomes), key=str)}
    )


@contextmanager
def reading(stack):
    """What a reader saw of each revision: at once after every change, and now and then between them."""
    seen, errors, done = set(), [], Event()

    def read():
        db, last, looked = None, None, 0
        while not done.wait(0.02):
            try:
                db = db or stack.run(connect(stack.url("reader")))
                change = stack.run(db.fetchval(LAST_CHANGE))
                if change != last or time.monotonic() > looked + 2:
                    seen.update(map(tuple, stack.run(db.fetch(VISIBLE))))
                    last, looked = change, time.monotonic()
            except OUTAGES:
                db = None
                time.sleep(0.2)
            except Exception as error:
                errors.append(error)
        if db:
            stack.run(db.close())

    (reader := Thread(target=read)).start()
    try:
        yield seen
    finally:
        done.set()
        reader.join()
    assert not errors


def begin_round(stack):
    """Empties the store, but for its record of handled messages: a broker that crashes may bring one back."""
    handled = stack.sql("SELECT service, message_id, finished_at FROM runtime.inbox")
    stack.wipe()
    stack.sql(REMEMBER, *zip(*handled, strict=True))


def recover(stack, shuffler, files):
    """Wait until every file is decided, every replica is well, and no copy of a message is left."""

    def well():
        running = {pid for each in pids(stack.folder).values() for pid in each}
        healthy = {row["pid"] for row in stack.sql("TABLE ops.replicas") if row["healthy"]}
        return len(running & healthy) == 2 * len(SERVICES) and stack.run(shuffler.consumers()) == {2}

    def quiet():
        delivered = shuffler.delivered
        stack.settle()
        return (
            stack.run(shuffler.is_idle())
            and shuffler.delivered == delivered
            and not stack.sql("SELECT FROM ops.unfinished")
        )

    wait_for(despite_outages(lambda: stack.sql(DECIDED)[0][0] >= files), 180)
    wait_for(despite_outages(well), 180)
    wait_for(despite_outages(lambda: stack.run(shuffler.start()) is None), 60)
    wait_for(despite_outages(lambda: well() and quiet()), 180)


def test_faults_lose_nothing_and_double_nothing(request, doomed, weeks):
    stack, wanted = doomed, request.config.getoption("--faults")
    random = Random(request.config.getoption("--fault-seed"))

    def discover():
        stack.send(Discover(sources=["weekly"], since=min(weeks)))

    discover()
    stack.settle()
    clean, whole_revisions = result(stack), set(map(tuple, stack.sql(VISIBLE)))
    assert {outcome for _, outcome in clean["outcomes"]} == {"published", "held"}
    assert clean["revisions"] == clean["files"] == len(weeks)

    shuffler = Shuffler(stack.broker_url(), Random(random.random()))
    stack.run(shuffler.start())
    ahead = plan(wanted, random, without=() if stack.folder.parent.is_mount() else ("fill the disk",))
    caused, rounds, caught = Counter(ahead), 0, 0

    def moving():
        [(seconds, decided)] = stack.sql(PROGRESS)
        return decided == len(weeks) or (seconds is not None and seconds < 0.5)

    try:
        while ahead:
            begin_round(stack)
            rounds, began, faults = rounds + 1, time.monotonic(), []
            discover() if rounds % 2 else stack.hand_over(*weeks.values())
            # Until a service has handled an operator's command, only the broker has it.
            wait_for(lambda: stack.sql("SELECT FROM ops.steps WHERE topic <> 'earlier'"))
            with reading(stack) as seen:
                while ahead:
                    # Most faults wait until the work moves again, and so meet every stage of it.
                    # The rest come in the middle of the last one's outage.
                    if random.random() < 0.7:
                        wait_for(despite_outages(moving), 180)
                    time.sleep(random.expovariate(5))
                    # A fault counts only while there is work for it to spoil.
                    if despite_outages(lambda: stack.sql(DECIDED)[0][0])() == len(weeks):
                        break
                    with suppress(psutil.NoSuchProcess):
                        caught += bool(FAULTS[ahead[0]](stack, random))
                        faults.append(ahead.pop(0))
                recover(stack, shuffler, len(weeks))
            print(
                f"round {rounds}: {len(faults)} faults in {time.monotonic() - began:.0f} s: {', '.join(faults)}"
            )

            assert [
                dict(row) for row in stack.sql("SELECT service, topic, last_error FROM ops.dead_letters")
            ] == []
            assert [row["error"] for row in stack.sql("TABLE ops.imports") if row["error"]] == []
            assert result(stack) == clean
            assert seen == whole_revisions
    finally:
        stack.run(shuffler.stop())
    print(f"{wanted} faults in {rounds} rounds, {shuffler.delivered} shuffled deliveries: {dict(caused)}")
    print(f"{caught} kills caught a replica with a message in hand")
    assert caught >= wanted // 20, "the faults missed the work, so this run proves little"
