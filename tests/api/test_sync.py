"""A client that follows the docs ends equal to the store."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from random import Random

import httpx

from anp_cli import generator as g
from anp_contracts.errors import Refused
from anp_contracts.messages.base import now
from anp_contracts.messages.directory import AddAlias, EditStation
from anp_contracts.messages.locations import ObservedPoint, ReviewLocation, RevokeLocation
from anp_contracts.messages.revisions import ApproveImport, RollBack, Withdraw
from anp_contracts.stations import station_id
from anp_contracts.vocabulary import Fuel
from tests.api.offline import App
from tests.api.world import CAMPINAS, SAO_PAULO
from tests.feeding import command, feed, week
from tests.readmodel.checks import assert_equal_to_a_rebuild

STATIONS = g.stations(30, uf="SP", towns_per_state=1) + g.stations(10, 2, uf="PE", towns_per_state=1)
WEST = {"bbox": "-47,-24,-46.62,-23"}
FILTERS = (
    {},
    {"uf": "PE"},
    {"ibge_code": [CAMPINAS]},
    {"brand": ["shell", "unbranded"]},
    {"fuel": "ETHANOL"},
    {"fuel": ["CNG", "LPG_P13"], "max_age_days": 9, "uf": "SP"},
    {"max_age_days": 5},
    WEST,
    {"min_quality": "reviewed"},
)


def altered(random, station):
    changes = (
        {"legal_name": "OUTRO NOME"},
        {"street": "RUA NOVA"},
        {"brand": "RAIZEN"},
        {"municipality": "SAMPA", "uf": "SP"},
        {"longitude": station.longitude + 0.05},
    )
    return replace(station, **random.choice(changes)) if random.random() < 0.25 else station


def any_file(random):
    stations = [altered(random, each) for each in random.sample(STATIONS, random.randint(20, 30))]
    first, seed = week(random.choice((0, 1, 2, 3, 9))), random.randrange(99)
    lpg = [replace(each, fuels=(Fuel.LPG_P13,)) for each in stations]
    return random.choice(
        [
            *[lambda: g.station_workbook(g.survey(stations, first, seed))] * 2,
            lambda: g.history_csv(g.surveys(random.choice((stations, lpg)), first, 2, seed)),
            lambda: g.api_page([g.api_record(each) for each in stations[:12]]),
            lambda: g.registry_csv(stations[:9]),
        ]
    )()


def take_a_step(stack, random, imports):
    action, station = random.random() if imports else 0, random.choice(STATIONS)
    why = {"reason": f"Step {random.random()}"}
    about = {"station_id": station_id(station.cnpj), **why}
    with suppress(Refused):
        if action < 0.45:
            late = timedelta(days=random.choice((0, 0, 0, 2)))
            imports.append(result := feed(stack, any_file(random), fetched_at=now() - late))
            if result["outcome"] == "held":
                command(stack, ApproveImport, import_id=result["import_id"], **why)
        elif action < 0.67:
            kind = random.choice((RollBack, RollBack, Withdraw))
            command(stack, kind, revision_id=random.choice(imports[-3:])["revision_id"], **why)
        elif action < 0.72:
            command(stack, ApproveImport, import_id=random.choice(imports)["import_id"], **why)
        elif action < 0.79:
            command(
                stack, AddAlias, uf="SP", name="SAMPA", ibge_code=random.choice((SAO_PAULO, CAMPINAS)), **why
            )
        elif action < 0.87:
            facts = random.choice(({"trade_name": why["reason"]}, {"ibge_code": str(CAMPINAS)}))
            command(stack, EditStation, facts=facts, **about)
        else:
            point = {"latitude": station.latitude, "longitude": station.longitude}
            visit = ObservedPoint(source="visit", observed_on=date(2025, 1, 1), **point)
            command(stack, ReviewLocation, evidence=(visit,), **about)
            if action > 0.97:
                command(stack, RevokeLocation, **about)


def test_apps_end_equal_to_the_store_whatever_happens_between_syncs_and_between_pages(api, stack, seed):
    random, imports = Random(seed), []
    eager, lazy = ([App(**filters) for filters in FILTERS] for _ in range(2))
    sizes = {id(app): set() for app in eager}

    def interrupt(request):
        if "cursor" in request.url.params and random.random() < 0.25:
            take_a_step(stack, random, imports)

    with httpx.Client(
        base_url=api.http.base_url, trust_env=False, event_hooks={"request": [interrupt]}
    ) as busy:
        for _ in range(30):
            take_a_step(stack, random, imports)
            random.choice(lazy).sync(busy, limit=8)
            stack.settle()
            for app in eager:
                app.assert_in_step(api)
                sizes[id(app)].add(len(app.copy["stations"]))
    for app in lazy:
        app.assert_in_step(api)
    assert_equal_to_a_rebuild(stack)
    assert sum(len(each) > 1 for each in sizes.values()) >= len(FILTERS) - 1
    kinds = {each["kind"] for each in api.items("/changes")}
    assert kinds >= {"publication", "rollback", "locations"}
    assert stack.sql("SELECT last_error FROM ops.dead_letters") == []


def test_a_sync_gives_only_what_changed_and_only_those_that_left_its_own_filters(api, stack):
    renamed, moved, *rest = STATIONS
    feed(stack, g.api_page([g.api_record(each) for each in STATIONS]))
    feed(stack, g.station_workbook(g.survey(rest[:5], week(0))))
    stack.settle()
    start = api.get("/stations")["change_no"]

    def since(**filters):
        page = api.get("/stations", changed_after=start, **filters)
        return {each["cnpj"] for each in page["items"]}, page["left"]

    assert since() == (set(), [])
    feed(
        stack,
        g.api_page([g.api_record(each) for each in (replace(renamed, legal_name="NOVO NOME"), moved, *rest)]),
    )
    command(stack, EditStation, station_id=station_id(moved.cnpj), facts={"ibge_code": "3304557"})
    feed(stack, g.station_workbook(g.survey(rest[:5], week(1))))
    stack.settle()

    changed = {each.cnpj for each in (renamed, *rest[:5])}
    assert since() == (changed | {moved.cnpj}, [])
    assert since(uf="SP") == (changed, [str(station_id(moved.cnpj))])
    brief = api.items("/stations", changed_after=start, brief=True, limit=2)
    assert sorted(each.get("cnpj", "") for each in brief) == [""] * 5 + sorted((renamed.cnpj, moved.cnpj))
    assert since(uf="PE") == (set(), [])
    assert "changed_after=0" in api.problem(410, "/stations", changed_after=start + 1000)
    assert "changed_after=0" in api.problem(410, "/stations", changed_after=1)
    assert "either q or changed_after" in api.problem(422, "/stations", changed_after=start, q="posto")


def test_an_app_starts_again_when_its_server_is_filled_anew(api, stack):
    app = App()
    for stations in (STATIONS[:20], STATIONS[10:]):
        stack.wipe()
        for number in range(len(stations) // 10):
            feed(stack, g.station_workbook(g.survey(stations, week(number))))
        app.assert_in_step(api)
