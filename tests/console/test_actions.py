"""Each action, from the page's own form to the service that carries it out."""

from datetime import date

import pytest

from anp_cli import generator as g
from anp_contracts.stations import station_id
from tests.console.person import NAME, confirm, form_of, html, submit, text, visitor
from tests.feeding import feed, look, prices, prices_of, week

STATIONS = g.stations(40, uf="SP", towns_per_state=1)
REASON = "Checked against ANP's page"


def workbook(number, stations=STATIONS, seed=0):
    return g.station_workbook(g.survey(stations, week(number), seed))


def page_of(imported):
    return f"/imports/{imported['import_id']}"


def recorded(person):
    """Who, what and why, from the activity page, oldest first."""
    rows = [row.css("td") for row in html(person.get("/activity")).css("tbody tr")]
    return [tuple(cells[n].text(strip=True) for n in (1, 2, 4)) for cells in reversed(rows)]


def by_name(*actions):
    return [(NAME, action, REASON) for action in actions]


@pytest.fixture
def held(stack):
    feed(stack, workbook(0))
    found = feed(stack, workbook(1, STATIONS[:10]))
    assert found["outcome"] == "held"
    return found


def test_a_rejection_an_approval_and_a_rollback_take_effect_under_the_persons_name(stack, person, held):
    first, second = prices(stack), prices_of(g.survey(STATIONS[:10], week(1)))

    rejected = submit(person, page_of(held), "reject", reason=REASON, by="Someone else")
    assert "Rejected" in text(rejected, "[role=status]")
    assert look(stack, held["import_id"])["outcome"] == "rejected"
    assert not text(person.get(page_of(held)), "[role=status]")

    submit(person, page_of(held), "approve", reason=REASON)
    assert prices(stack) == sorted(first + second)

    submit(person, page_of(held), "roll-back", reason=REASON)
    assert prices(stack) == first
    assert recorded(person) == by_name("Rejected", "Approved", "Rolled back")


def test_a_revision_shows_what_it_changed_and_rolls_back_to_the_one_before(stack, person):
    rows = g.survey(STATIONS, week(0))
    feed(stack, g.station_workbook(rows))
    before = prices(stack)
    rows[0].price = "9.991"
    path = f"/revisions/{feed(stack, g.station_workbook(rows[:-2]))['revision_id']}"
    shown = text(person.get(path))
    assert "1 changed 2 removed" in shown
    assert "→ R$ 9.991" in shown

    assert "is current again" in text(submit(person, path, "roll-back", reason=REASON), "[role=status]")
    assert prices(stack) == before


def test_a_form_from_another_site_without_its_token_or_without_sign_in_does_nothing(stack, person, held):
    url, values = form_of(person.get(page_of(held)), "approve")
    values["reason"] = REASON
    for headers, changes in (
        ({"sec-fetch-site": "cross-site"}, {}),
        ({"sec-fetch-site": "same-site"}, {}),
        ({"origin": "http://example.invalid"}, {}),
        ({"origin": "null"}, {}),
        ({}, {"token": ""}),
        ({}, {"token": "não é"}),
    ):
        assert person.post(url, data=values | changes, headers=headers).status_code == 403
    person.get(url, params=values)
    with visitor(stack.api_url) as stranger:
        assert text(stranger.post(url, data=values), "h1") == "Sign in to the console"
    stack.settle()
    assert look(stack, held["import_id"])["outcome"] == "held"

    person.post(url, data=values, headers={"origin": stack.api_url})
    assert look(stack, held["import_id"])["outcome"] == "published"


def test_a_refusal_is_explained_and_an_empty_or_unusable_reason_is_not_sent(stack, person, held):
    url, values = form_of(person.get(page_of(held)), "reject")
    assert text(person.post(url, data=values | {"reason": "  "}), "[role=alert]") == "Give the reason."
    assert person.post(url, data=values | {"reason": "a\x00b"}).status_code == 400
    assert person.post(url, data=values | {"reason": "a" * 100_000}).status_code == 413
    wordy = person.post(url, data=values | {"reason": "a" * 2001})
    assert "at most 2000 characters" in text(wordy, "[role=alert]")
    assert text(wordy, "textarea") == "a" * 2001

    submit(person, page_of(held), "approve", reason=REASON)
    late = person.post(url, data=values | {"reason": REASON})
    assert late.status_code == 409
    assert f"{NAME} decided otherwise" in text(late, "[role=alert]")
    assert recorded(person) == by_name("Approved")


def test_a_dead_letter_shows_its_cause_and_its_replay_publishes_the_week(stack, person):
    stack.sql("REVOKE INSERT ON publisher.observations FROM anp_publisher")
    try:
        stuck = feed(stack, workbook(0))
    finally:
        stack.sql("GRANT INSERT ON publisher.observations TO anp_publisher")
    link = html(person.get(page_of(stuck))).css_first("main a[href*='/dead-letters/']").attributes["href"]
    path = link.removeprefix("/console")
    assert "permission denied" in text(person.get(path), "pre")

    submit(person, path, "replay", reason=REASON)
    stack.wait_for(lambda: look(stack, stuck["import_id"])["outcome"] == "published")
    assert recorded(person) == by_name("Replayed")


def test_the_ticked_letters_of_several_services_are_discarded_together(stack, person):
    stack.publish("rows.parsed", b'{"half": "\\ud800"}')
    stack.publish("rows.resolved", b"\xff\x00")
    stack.publish("rows.resolved", b"stays")
    stack.settle()
    assert "Tick at least one" in text(submit(person, "/dead-letters", "discard", reason=REASON))

    letters = stack.sql("SELECT service, letter_id FROM ops.dead_letters WHERE body <> 'stays'")
    ticked = ["{}/{}".format(*each) for each in letters]
    asked = submit(
        person, "/dead-letters", "discard", reason=REASON, letter=ticked, confirmed="of other letters"
    )
    assert text(asked, "h1") == "Discard 2 dead letters?"
    assert (
        text(confirm(person, asked), "[role=status]") == text(confirm(person, asked), "[role=status]") != ""
    )
    assert [row["body"] for row in stack.sql("SELECT * FROM ops.dead_letters WHERE state = 'dead'")] == [
        b"stays"
    ]
    assert recorded(person) == by_name("Discarded", "Discarded")
    for letter in letters:
        assert NAME in text(person.get(f"/dead-letters/{letter['letter_id']}"))


def test_the_discard_of_a_published_imports_letter_says_that_the_import_stays(stack, person):
    published = feed(stack, workbook(0))
    stack.publish("rows.parsed", b"any")
    stack.settle()
    [(letter_id,)] = stack.sql(
        "UPDATE runtime.dead_letters SET import_ids = $1 RETURNING letter_id", [published["import_id"]]
    )
    asked = text(submit(person, f"/dead-letters/{letter_id}", "discard", reason=REASON))
    assert f"stays as it is. Ended: file ({published['dataset']})." in asked
    assert "fails" not in asked


def test_a_page_beyond_the_end_of_a_list_shows_its_first(stack, person):
    rows = g.survey(STATIONS, week(0))
    rows[0].municipality = "SAO PAOLO"
    feed(stack, g.station_workbook(rows))
    for path in ("/stations?uf=SP", "/stations?q=sao", "/municipalities?", "/imports?"):
        assert text(person.get(f"{path}&page=9"), "tbody") == text(person.get(path), "tbody") != ""


def test_a_location_is_reviewed_on_an_observation_typed_with_commas_and_then_revoked(stack, person):
    station = STATIONS[0]
    feed(stack, g.api_page([g.api_record(station)]))
    stack.wait_for(lambda: stack.sql("SELECT FROM directory.locations"))
    [(candidate_id,)] = stack.sql("SELECT candidate_id FROM ops.location_candidates")
    path = f"/stations/{station_id(station.cnpj)}"

    def review(degrees_north):
        point = {"latitude": station.latitude + degrees_north, "longitude": station.longitude}
        typed = {axis: f"{degrees:.6f}".replace(".", ",") for axis, degrees in point.items()}
        seen = {"source": "A visit", "observed_on": date(2025, 3, 1), "candidate_id": candidate_id}
        return submit(person, path, "review", reason=REASON, **seen, **typed)

    assert "needs evidence" in text(submit(person, path, "review", reason=REASON), "[role=alert]")
    assert "Give the latitude." in text(submit(person, path, "review", reason=REASON, source="A visit"))
    too_far = review(0.01)
    assert "within 150 m" in text(too_far, "[role=alert]")
    assert form_of(too_far, "review")[1]["source"] == "A visit"
    assert text(too_far, "details[open] textarea") == REASON

    review(0.0005)
    assert [tuple(row) for row in stack.sql("SELECT quality FROM directory.locations")] == [("reviewed",)]
    submit(person, path, "revoke", reason=REASON)
    assert [tuple(row) for row in stack.sql("SELECT quality FROM directory.locations")] == [("reported",)]
    assert "Its review was revoked" in text(person.get("/locations"), "tbody")
    assert recorded(person) == by_name("Reviewed", "Revoked")


def test_only_the_changed_field_becomes_a_correction_and_it_can_be_released(stack, person):
    feed(stack, workbook(0, STATIONS[:1]))
    path = f"/stations/{station_id(STATIONS[0].cnpj)}"
    assert text(submit(person, path, "edit", reason=REASON, trade_name="Posto Novo"), "h1") == "Posto Novo"
    assert [row["facts"] for row in stack.sql("SELECT facts FROM ops.curated")] == [
        {"trade_name": "Posto Novo"}
    ]

    assert text(submit(person, path, "edit", reason=REASON, release="trade_name"), "h1") != "Posto Novo"
    assert recorded(person) == by_name("Edited", "Edited")


def test_an_unknown_municipality_is_matched_from_the_similar_names(stack, person):
    rows = g.survey(STATIONS, week(0))
    rows[0].municipality = "SAO PAOLO"
    feed(stack, g.station_workbook(rows))
    path = (
        html(person.get("/municipalities")).css_first("tbody a").attributes["href"].removeprefix("/console")
    )
    suggested = html(person.get(path)).css_first("optgroup option").attributes["value"]

    assert "No unknown names" in text(submit(person, path, "add-alias", reason=REASON, ibge_code=suggested))
    assert {row["ibge_code"] for row in stack.sql("SELECT ibge_code FROM official.prices")} == {3550308}
    assert recorded(person) == by_name("Alias added")
