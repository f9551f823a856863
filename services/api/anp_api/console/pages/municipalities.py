"""Municipality names that match none of IBGE's, and their aliases."""

from difflib import get_close_matches

from anp_api.console.page import Facts, Page, Paging, Visit
from anp_contracts.messages.directory import AddAlias
from anp_contracts.text import fold
from anp_runtime.database import Connection, Queries

sql = Queries(__file__, "municipalities.sql")


async def unmatched(db: Connection, visit: Visit) -> Facts:
    paging = Paging.model_validate(visit.query)
    choices = await db.fetch(sql.of_state, visit.query.get("uf"))
    by_name = {fold(choice["name"]): choice for choice in choices}
    return paging.of(await db.fetch(sql.unmatched, *paging.window)) | {
        "choices": choices,
        "similar": [by_name[name] for name in get_close_matches(fold(visit.query.get("name", "")), by_name)],
        "aliases": await db.fetch(sql.aliases),
    }


PAGES = (
    Page(
        "/municipalities",
        "municipalities.html",
        unmatched,
        {"add-alias": lambda visit: [AddAlias(**visit.fields("uf", "name", "ibge_code"))]},
    ),
)
