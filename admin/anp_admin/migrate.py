"""Brings a database up to this release: roles, then each package's migrations and definitions in turn."""

from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

import asyncpg
from pogo_core.migration import Migration
from pogo_core.util import sql as pogo

from anp_admin import definitions
from anp_admin.accounts import ACCOUNTS, database_login
from anp_admin.packages import PACKAGES, folder_of
from anp_contracts.errors import AnpError
from anp_contracts.vocabulary import WORKERS
from anp_runtime.database import CONNECTION_ERRORS, Connection, connect, lock

RETIRED = {
    "resolver_002_built_in_names",
    "resolver_003_directory",
    "publisher_002_views",
    "publisher_003_comparisons",
    "geocoder_002_views",
    "api_001_reads",
}
"""Stored databases and backups name these migrations. They made no table."""


async def _run(db: Connection, template: str, *values: str) -> None:
    """Statements about roles take no parameters, so the server quotes the values."""
    await db.execute(await db.fetchval("SELECT format($1, VARIADIC $2::text[])", template, values))


async def _create_roles(db: Connection, passwords: Mapping[str, str]) -> None:
    database, admin = await db.fetchrow("SELECT current_database(), current_user") or ("", "")
    existing = {row["rolname"] for row in await db.fetch("SELECT rolname FROM pg_roles")}
    await _run(db, "REVOKE ALL ON DATABASE %I FROM PUBLIC", database)
    # Compiling a plan takes longer than any of these queries, and the views' estimates would ask for it.
    await _run(db, "ALTER DATABASE %I SET jit = off", database)
    for account in ACCOUNTS:
        group, user = f"anp_{account}", database_login(database, account)
        for role in (group, user):
            if role not in existing:
                await _run(db, "CREATE ROLE %I", role)
        await _run(db, "ALTER ROLE %I LOGIN PASSWORD %L", user, passwords[account])
        await _run(db, "GRANT %I TO %I, %I", group, user, admin)
        await _run(db, "GRANT CONNECT, TEMPORARY ON DATABASE %I TO %I", database, user)
    if "anp_readmodel" not in existing:
        await db.execute("CREATE ROLE anp_readmodel")
    await _run(db, "GRANT anp_readmodel TO %I", admin)
    await db.execute("GRANT anp_reader TO anp_operator")
    for service in WORKERS:
        await _run(db, "REVOKE anp_operator FROM %I", f"anp_{service}")
    # The API has neither's rights until it takes the role: the reader's for /v1, and the operator's for the console.
    await db.execute("GRANT anp_reader, anp_operator TO anp_api WITH INHERIT false")


async def _create_extensions(db: Connection) -> None:
    """The first migration does this too, but could not say what to do about a refusal."""
    for name in ("postgis", "pg_trgm"):
        try:
            await _run(db, "CREATE EXTENSION IF NOT EXISTS %I", name)
        except asyncpg.InsufficientPrivilegeError:
            raise AnpError(
                f"This admin may not create the extension {name}. Have a superuser run `CREATE EXTENSION {name}` "
                "in this database, or enable it at your provider, then try again. Nothing was changed."
            ) from None
        except asyncpg.FeatureNotSupportedError:
            raise AnpError(
                f"The database server lacks the extension {name}. Install it, then try again. Nothing was changed."
            ) from None


@asynccontextmanager
async def as_admin(url: str) -> AsyncIterator[Connection]:
    try:
        db = await connect(url)
    except (*CONNECTION_ERRORS, asyncpg.PostgresError, ValueError) as error:
        raise AnpError(f"Cannot reach the database as its admin ({error}). Check its URL.") from None
    try:
        yield db
    except asyncpg.InsufficientPrivilegeError as error:
        raise AnpError(
            f"The database refused ({error}). It needs an admin that owns the "
            "database and may create roles. Nothing was changed."
        ) from None
    finally:
        await db.close()


async def applied(db: Any) -> set[str]:
    if await pogo.get_pogo_version(db) is None:
        return set()
    return await pogo.get_applied_migrations(db, schema_name="anp") - RETIRED


@asynccontextmanager
async def _as_owner(db: Connection, package: str, step: str) -> AsyncIterator[None]:
    """A package's statements run as its own role, which so owns what they create."""
    if package != "runtime":
        await _run(db, "SET LOCAL ROLE %I", f"anp_{package}")
    try:
        yield
    except asyncpg.PostgresError as error:
        raise AnpError(f"{step} failed, and nothing was changed: {error}") from error
    await db.execute("RESET ROLE")


async def _missing(db: Any) -> list[tuple[str, Migration]]:
    await pogo.ensure_pogo_sync(db)
    found = []
    for package in PACKAGES:
        if (folder := folder_of(package) / "migrations").is_dir():
            migrations = await pogo.read_migrations(folder, db, schema_name="anp")
            found += [(package, each.load()) for each in sorted(migrations, key=lambda each: each.id)]
    if unknown := await applied(db) - {each.id for _, each in found}:
        raise AnpError(f"A newer release migrated this database ({min(unknown)}). Upgrade anp-ingest.")
    return [(package, each) for package, each in found if not each.applied]


async def create_tables(db: Any, only: Collection[str] | None = None) -> list[str]:
    """Apply the missing migrations, and name them."""
    missing = [(package, each) for package, each in await _missing(db) if only is None or each.id in only]
    for package, each in missing:
        async with _as_owner(db, package, f"Migration {each.id}"):
            await each.apply(db)
        await pogo.migration_applied(db, each.id, each.hash, schema_name="anp")
    return [each.id for _, each in missing]


async def apply(db: Connection) -> list[str]:
    """Bring the tables, the definitions and the built-in data up to this release, and name what was applied."""
    done = []
    if await _missing(db) or not await definitions.are_current(db):
        grants = await definitions.drop(db)
        done = [*await create_tables(db), "the views"]
        await definitions.prepare(db)
        for package in PACKAGES:
            async with _as_owner(db, package, f"Defining the views of the {package}"):
                for script in definitions.scripts_of(package):
                    await db.execute(script)
        await definitions.require_all_replaced(db)
        await definitions.grant_again(db, grants)
    for package in PACKAGES:
        if (folder_of(package) / "seed.py").exists():
            async with _as_owner(db, package, f"Storing the built-in data of the {package}"):
                await import_module(f"anp_{package}.seed").seed(db)
    return done


async def migrate(admin_url: str, passwords: Mapping[str, str]) -> list[str]:
    """Roles and migrations, all or nothing. Any number of callers may run at once."""
    async with as_admin(admin_url) as db, db.transaction():
        await lock(db, "migrate")
        await _create_roles(db, passwords)
        await _create_extensions(db)
        return await apply(db)
