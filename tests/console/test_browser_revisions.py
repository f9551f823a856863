"""What became of imports and revisions, and what they changed, in headless Chromium."""

import csv
from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

import pytest

from anp_api.console.pages.changes import CHANGES_AT_ONCE
from anp_cli import generator as g
from anp_contracts.messages.revisions import RejectImport, RollBack, Withdraw
from anp_readmodel.comparisons import LARGEST_COMPARISON
from tests.console.person import NAME
from tests.feeding import PERSON, command, feed, feed_together, look, prices, prices_of, week

STATIONS = g.stations(60, uf="SP", towns_per_state=1, lpg_share=0)
ROWS = g.survey(STATIONS, week(0))


def dearer(rows, count, milli=10):
    raised = [replace(row, price=f"{(row.price_milli + milli) / 1000:.3f}") for row in rows[:count]]
    return [*raised, *rows[count:]]


def edition(changed=0):
    return g.station_workbook(dearer(ROWS, changed))


def import_page(visit, imported):
    return visit(f"/imports/{imported['import_id']}")


def table(page, name):
    rows = page.get_by_role("region", name=name, exact=True).locator("tbody tr")
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))")


def statuses(visit, query=""):
    return [row[1] for row in table(visit(f"/imports{query}"), "Imports")]


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="Download them all as CSV").click()
    with download.value.path().open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def overrule(page):
    page.locator("#decision").get_by_label("Reason").fill("It was right after all")
    page.get_by_role("button", name="Overrule and publish").click()


def test_every_change_is_on_some_page_and_in_the_download(stack, visit):
    feed(stack, edition())
    assert len(table(visit(f"/revisions/{feed(stack, edition(20))['revision_id']}"), "Changes")) == 20

    page = import_page(visit, feed(stack, edition(90)))
    page.get_by_role("link", name="See all 70 changes").click()
    shown = table(page, "Changes")
    page.get_by_role("link", name="Next").click()
    shown += table(page, "Changes")

    assert len({row[1] for row in shown}) == len(shown) == 70
    assert not page.get_by_role("link", name="Next").count()
    lines = downloaded(page)
    assert sorted(
        (each["cnpj"], each["fuel"], each["field"], float(each["after"])) for each in lines
    ) == sorted((row.cnpj, row.fuel.value, "price", float(row.price)) for row in dearer(ROWS, 90)[20:90])


def test_files_too_large_to_count_are_paged_and_downloaded_with_none_lost(stack, visit):
    rows = list(g.surveys(g.stations(2000, lpg_share=0), week(0), 5))
    changed = 2 * CHANGES_AT_ONCE
    assert len(rows) > LARGEST_COMPARISON
    feed(stack, g.history_csv(rows))
    page = import_page(visit, feed(stack, g.history_csv(dearer(rows, changed))))

    page.get_by_role("link", name="See all changes").click()

    assert len(table(page, "Changes")) == 50
    assert sorted((each["cnpj"], each["fuel"], each["collected_on"]) for each in downloaded(page)) == sorted(
        (row.cnpj, row.fuel.value, str(row.day)) for row in rows[:changed]
    )


def test_source_text_stays_text_in_the_download_which_needs_a_session_and_a_real_pair(stack, visit, browser):
    older = feed(stack, g.registry_csv(STATIONS))["revision_id"]
    renamed = [replace(STATIONS[0], legal_name='=HYPERLINK("x")'), *STATIONS[1:]]
    newer = feed(stack, g.registry_csv(renamed))["revision_id"]
    page = visit(f"/revisions/{newer}")

    [line] = downloaded(page)

    assert (line["field"], line["after"]) == ("legal_name", "'" + renamed[0].legal_name)
    path = f"{stack.api_url}/console/revisions/{newer}"
    assert "/sign-in" in browser.new_page().request.get(f"{path}/changes-from/{older}.csv").url
    for other in (uuid4(), feed(stack, edition())["revision_id"]):
        assert page.request.get(f"{path}/changes-from/{other}.csv").status == 404
        assert page.request.get(f"{path}?against={other}").status == 404


@pytest.mark.parametrize(("kind", "state"), [(RollBack, "Rolled back"), (Withdraw, "Withdrawn")])
def test_what_was_taken_back_says_who_why_and_how_to_restore_it(stack, visit, kind, state):
    feed(stack, edition())
    bad = feed(stack, edition(3))
    assert statuses(visit) == ["Published", "Superseded"]
    command(stack, kind, revision_id=bad["revision_id"])

    assert statuses(visit) == [state, "Published"]
    assert statuses(visit, "?outcome=published") == ["Published"]
    for path in (f"/imports/{bad['import_id']}", f"/revisions/{bad['revision_id']}"):
        page = visit(path)
        assert page.locator("main > header .badge").all_inner_texts() == [state]
        assert f"{state} by {PERSON['by']}" in page.inner_text(".card.bad")
        assert PERSON["reason"] in page.inner_text(".card.bad")

    page.get_by_role("link", name="Overrule that decision").click()
    overrule(page)
    assert prices(stack) == prices_of(dearer(ROWS, 3))
    assert not page.locator(".card.bad").count()
    assert statuses(visit) == ["Published", "Superseded"]


def test_no_approval_is_offered_once_a_later_file_has_come(stack, visit):
    feed(stack, edition())
    rolled_back = feed(stack, edition(1))
    command(stack, RollBack, revision_id=rolled_back["revision_id"])
    rejected = feed(stack, edition(2), stage_only=True)
    command(stack, RejectImport, import_id=rejected["import_id"])
    held_again, held = feed(stack, edition(2)), feed(stack, edition(3), stage_only=True)
    later = feed(stack, edition(4))

    assert statuses(visit) == ["Published", "Outdated", "Outdated", "Rejected", "Rolled back", "Superseded"]
    assert statuses(visit, "?outcome=held") == []
    for imported in (rolled_back, rejected, held_again, held):
        page = import_page(visit, imported)
        assert not page.locator("button[value=approve]").count()
        assert "hand it over again with anp import" in page.inner_text("main")
    page.get_by_role("link", name="A later file").click()
    assert page.url.endswith(str(later["import_id"]))

    # The same bytes now wait under two imports, and only the newer can be approved.
    feed(stack, edition(2))
    page = visit("/review")
    page.get_by_role("link", name="Review weekly-stations").click()
    overrule(page)
    assert prices(stack) == prices_of(dearer(ROWS, 2))


def test_a_rejected_file_that_comes_again_shows_who_why_and_its_first_doubts(stack, visit):
    short = g.station_workbook(g.survey(STATIONS[:20], week(1)))
    earlier, first = feed(stack, edition()), feed(stack, short)
    page = import_page(visit, first)
    page.get_by_label("Reason").fill("Two thirds are missing")
    page.get_by_role("button", name="Reject").click()
    # With nothing left to compare with, the gates would not raise the first doubt again.
    command(stack, RollBack, revision_id=earlier["revision_id"])

    again = feed(stack, short)
    page = import_page(visit, again)

    told = page.inner_text(".card.bad")
    assert f"Rejected by {NAME}" in told
    assert "Two thirds are missing" in told
    assert first["doubts"][0]["message"] in told
    assert not page.locator("button.primary").count()
    overrule(page)
    assert look(stack, again["import_id"])["status"] == "published"


def test_a_file_that_comes_again_is_compared_with_what_its_approval_would_replace(stack, visit):
    feed(stack, edition())
    command(stack, RollBack, revision_id=feed(stack, edition(2))["revision_id"])
    current = feed(stack, edition(9))

    for changed, differing in ((2, 7), (0, 9)):  # The rolled-back file, and the superseded one.
        page = import_page(visit, feed(stack, edition(changed)))
        assert f"Changes from the current revision {str(current['revision_id'])[:8]}" in page.inner_text(
            "main"
        )
        assert len(table(page, "Changes")) == len(downloaded(page)) == differing


def test_a_rejected_row_has_a_sentence_its_cell_marked_and_the_row_that_it_repeats(stack, visit):
    rows = [replace(ROWS[0], price="5.9999"), replace(ROWS[1], cnpj=""), *ROWS[2:], ROWS[4]]
    imported = feed(stack, g.station_workbook([*rows, *dearer(ROWS[5:6], 1)]))
    path = f"/imports/{imported['import_id']}/rows"

    page = visit(path)

    assert page.locator(".raw p").all_inner_texts() == [
        "The price has more than three decimals, and prices are never rounded.",
        "The CNPJ is empty.",
        f"It repeats row {len(rows) + 11} with a different value, so neither is accepted.",
        "It repeats row 16 with a different value, so neither is accepted.",
        "It repeats row 15, and counts only once.",
    ]
    marked = page.locator(".raw mark").all_inner_texts()
    assert (marked[:2], len(marked)) == (["5.9999", "(empty)"], 4)

    # As an earlier release stored them.
    stack.sql('UPDATE publisher.quarantine SET "column" = NULL, repeats_row = NULL')
    assert visit(path).locator(".raw p").last.inner_text() == "It repeats another row, and counts only once."


def test_a_held_csv_is_compared_week_for_week(stack, visit):
    feed(stack, g.history_csv(g.surveys(STATIONS, week(0), 1)))
    held = feed(stack, g.history_csv(g.surveys(STATIONS[:30], week(1), 3)))
    page = import_page(visit, held)

    assert f"({len(g.survey(STATIONS[:30], week(1)))} a week against {len(ROWS)})" in page.inner_text("main")
    before, after = (sum("ETHANOL" in each.fuels for each in some) for some in (STATIONS, STATIONS[:30]))
    assert table(page, "By fuel")[0][:3] == ["Ethanol", str(after), f"−{1 - after / before:.1%}"]
    assert page.get_by_role("columnheader", name="Rows a week").is_visible()


def test_the_change_of_a_mean_is_taken_before_rounding(stack, visit):
    weeks = [
        g.station_workbook([replace(row, price=price) for row in g.survey(STATIONS, week(number))])
        for number, price in enumerate(("4.004", "4.005"))
    ]
    page = import_page(visit, feed_together(stack, *weeks)[1])
    assert table(page, "By fuel")[0][3:] == ["R$\N{NO-BREAK SPACE}4.01", "+0.0%"]


def test_the_chart_of_weeks_names_years_and_gaps_and_any_day_finds_its_week(stack, visit):
    weeks = feed_together(stack, *(g.station_workbook(g.survey(STATIONS, week(n))) for n in (0, 1, 53)))
    feed(stack, g.history_csv(g.surveys(STATIONS, week(-9), 3)))

    page = import_page(visit, weeks[-1])

    assert page.locator(".chart .day").all_text_contents() == ["08 Jun 2025", "09 Jun 2024", "02 Jun 2024"]
    assert page.locator(".chart .gap").all_text_contents() == ["gap of 51 weeks"]
    for typed, found in {
        week(1) + timedelta(days=6): 1,
        week(-8) + timedelta(days=3): 1,
        f"weekly-stations/{week(0) + timedelta(days=2)}": 1,
        f"weekly-summary/{week(0) + timedelta(days=2)}": 0,
        week(2): 0,
        "2024-03-32": 0,
    }.items():
        for name in ("Revisions", "Imports"):
            assert len(table(visit(f"/{name.lower()}?q={typed}"), name)) == found, (name, typed)
