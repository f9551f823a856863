import asyncio
import signal

import pytest

from anp_cli.generator import station_workbook
from anp_parser.isolation import Worker, WorkerLost
from tests.parser.files import job_for, some_rows, with_sheet_xml

BOOK = station_workbook(some_rows())


@pytest.fixture
async def worker():
    worker = Worker()
    yield worker
    await worker.stop()


@pytest.mark.parametrize(
    ("cell", "setting"),
    [
        ("CQ1048576", "ANP_WORKER_MEMORY_BYTES"),
        ("A600000", "ANP_MAX_WORKBOOK_ROWS"),
        ("XFD30", "ANP_MAX_WORKBOOK_COLUMNS"),
    ],
)
async def test_a_far_off_cell_fails_its_file_and_the_next_file_is_read(worker, tmp_path, cell, setting):
    row = f'<row r="{cell.lstrip("ACDFQX")}"><c r="{cell}"><v>1</v></c></row></sheetData>'
    result = await worker.parse(
        job_for(with_sheet_xml(BOOK, lambda xml: xml.replace("</sheetData>", row)), tmp_path)
    )
    assert (result.code, setting in result.message) == ("limit-exceeded", True)
    assert (await worker.parse(job_for(BOOK, tmp_path))).rows.accepted == 12


async def test_a_worker_that_misses_its_deadline_is_replaced(worker, tmp_path):
    stuck = await worker.start()
    stuck.send_signal(signal.SIGSTOP)
    result = await worker.parse(job_for(BOOK, tmp_path, worker_deadline_seconds=0.1))
    assert (result.code, stuck.returncode) == ("limit-exceeded", -signal.SIGKILL)
    assert (await worker.parse(job_for(BOOK, tmp_path))).rows.accepted == 12


async def test_a_worker_killed_from_outside_is_no_fault_of_the_file(worker, tmp_path):
    process = await worker.start()
    parsing = asyncio.create_task(worker.parse(job_for(BOOK, tmp_path)))
    await asyncio.sleep(0)
    process.kill()
    with pytest.raises(WorkerLost):
        await parsing
    assert (await worker.parse(job_for(BOOK, tmp_path))).rows.accepted == 12


async def test_a_fault_of_the_machine_is_raised_with_its_cause(worker, tmp_path):
    job = job_for(BOOK, tmp_path)
    with pytest.raises(WorkerLost, match="FileNotFoundError"):
        await worker.parse(job.model_copy(update={"folder": tmp_path / "gone"}))


async def test_an_abandoned_job_does_not_answer_the_next(worker, tmp_path):
    await worker.start()
    abandoned = asyncio.create_task(worker.parse(job_for(BOOK, tmp_path)))
    await asyncio.sleep(0)
    abandoned.cancel()
    (other := tmp_path / "other").mkdir()
    assert (await worker.parse(job_for(station_workbook(some_rows(3)), other))).rows.accepted == 3
