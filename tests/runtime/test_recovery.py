"""Work goes on by itself after a message is lost, behind a long retry, and once the disk has room."""

import os
import subprocess
import sys
import time
from uuid import uuid4

import psutil

from anp_admin.stack import pids
from anp_contracts.vocabulary import WORKERS
from anp_runtime import scratch
from anp_runtime.blobs import Blobs
from anp_runtime.database import connect
from tests.runtime.test_dead_letters import fetched

HUGE = "1000 TB"
BLOCKED = "SELECT FROM pg_stat_activity WHERE usename LIKE '%operator_login' AND wait_event_type = 'Lock'"


def lose_queue(stack, service):
    stack.wait_for(lambda: stack.queued(service))
    stack.run(stack._queued([service], purge=True))


def test_a_lost_event_is_sent_again_and_a_waiting_import_gives_its_lost_command_again(stack, small_week):
    stack.scale(parser=0)
    try:
        [first] = stack.hand_over(small_week())
        lose_queue(stack, "parser")
        stack.scale(fetcher=0)
        command = [sys.executable, "-m", "anp_cli", "import", small_week(1)]
        with subprocess.Popen(
            command, env=stack.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as waiting:
            lose_queue(stack, "fetcher")
            stack.scale(parser=1, fetcher=1)
            printed, _ = waiting.communicate(timeout=120)
    finally:
        stack.scale(parser=1, fetcher=1)

    assert printed.startswith("published")
    stack.wait_for(lambda: stack.outcome(first) == "published")
    stack.settle()
    assert len(stack.sql("TABLE ops.imports")) == 2


def test_a_short_retry_does_not_wait_behind_a_long_one(stack, small_week):
    def absent(number):
        path = small_week(number)
        path.write_bytes(path.read_bytes() + uuid4().bytes)
        return path, fetched(path)

    def attempts():
        return sorted(
            row[0]["anp-attempts"]
            for row in stack.sql("SELECT headers FROM runtime.outbox WHERE due_at > now()")
        )

    with stack.configured("parser", ANP_RETRY_DELAYS="2,3600"):
        stack.send(absent(0)[1])
        stack.wait_for(lambda: attempts() == [2])
        path, event = absent(1)
        stack.send(event)
        stack.wait_for(lambda: attempts() == [1, 2], 10)
        stack.run(Blobs(stack.blob_url).put("sources", path))

        stack.wait_for(lambda: stack.outcome(event.import_.import_id) == "published")
        assert attempts() == [2]
        stack.sql("DELETE FROM runtime.outbox WHERE due_at > now()")
        stack.sql("DELETE FROM runtime.sent WHERE service = 'parser'")


def test_a_low_disk_refuses_new_files_and_keeps_the_others_waiting(stack, small_week):
    refused = stack.anp("import", small_week(), env={"ANP_MIN_FREE_BYTES": HUGE})
    assert (refused.returncode, "Nothing was imported. Free some room." in refused.stderr) == (1, True)

    with stack.configured("parser", ANP_MIN_FREE_BYTES=HUGE):
        [import_id] = stack.hand_over(small_week())
        stack.wait_for(
            lambda: stack.sql("SELECT FROM ops.outbox WHERE due_at < now() - interval '2.5 seconds'")
        )
        checked = stack.anp("status", "--check")
        assert (checked.returncode, "The disk is nearly full" in checked.stdout) == (1, True)
        assert 'anp_disk_low{service="parser"} 1.0' in stack.metrics("parser")[0]
        assert stack.outcome(import_id) == "running"

    stack.wait_for(lambda: stack.outcome(import_id) == "published")
    assert not stack.sql("TABLE ops.dead_letters")


def test_the_temporary_files_of_a_killed_service_go_when_it_starts_again(stack):
    def folders():
        return set((stack.folder / "run" / "tmp").glob(f"{scratch.PREFIX}*"))

    [parser] = map(psutil.Process, pids(stack.folder)["parser"])
    before = folders()
    [own] = [each for each in before if str(each) == parser.children()[0].environ()["TMPDIR"]]
    (own / "batch").write_bytes(b"rows")

    parser.kill()

    stack.wait_for(lambda: not own.exists())
    assert folders() >= before - {own}
    assert len(before) == sum(stack.home.replicas.get(name, 1) for name in WORKERS)
    stack.scale(parser=1)


def test_only_an_abandoned_upload_is_swept(tmp_path):
    (folder := tmp_path / "sources" / "ab").mkdir(parents=True)
    old = time.time() - scratch.ABANDONED_SECONDS - 1
    for name, when in {"abcd": old, "abcd#1": old, "abcd#2": time.time()}.items():
        (folder / name).touch()
        os.utime(folder / name, (when, when))

    scratch.sweep_uploads(tmp_path)

    assert {path.name for path in folder.iterdir()} == {"abcd", "abcd#2"}


def test_a_killed_export_leaves_the_earlier_file_and_nothing_else(stack, small_week, tmp_path):
    stack.import_files(small_week())
    (folder := tmp_path / "exports").mkdir()
    (folder / "prices.csv").write_text("earlier")
    blocker = stack.run(connect(stack.url()))
    try:
        stack.run(blocker.execute("BEGIN; LOCK publisher.observations"))
        command = [sys.executable, "-m", "anp_cli", "export", "prices", "--output", folder / "prices.csv"]
        with subprocess.Popen(command, env=stack.env) as export:
            stack.wait_for(lambda: stack.sql(BLOCKED))
            export.kill()
    finally:
        stack.run(blocker.close())

    assert {path.name: path.read_text() for path in folder.iterdir()} == {"prices.csv": "earlier"}


def test_an_import_with_no_message_left_fails_and_frees_its_run(stack, small_week):
    stack.scale(parser=0)
    try:
        lost, waiting = stack.hand_over(small_week(), small_week(1))
        stack.settle()
        stack.run(stack._queued(["parser"], purge=True))
        stack.sql("DELETE FROM runtime.sent WHERE position($1 IN body) > 0", str(lost).encode())
        stack.sql("UPDATE publisher.imports SET started_at = started_at - interval '2 hours'")
        with stack.configured("publisher", ANP_LOG_LEVEL="debug"):  # It looks when it starts.
            stack.wait_for(lambda: stack.outcome(lost) == "failed")
        assert stack.outcome(waiting) == "running"
    finally:
        stack.scale(parser=1)

    stack.wait_for(lambda: stack.outcome(waiting) == "published")
