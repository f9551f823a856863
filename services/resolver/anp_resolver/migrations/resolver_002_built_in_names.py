"""The municipalities that are known with no network"""

from anp_resolver.municipalities import built_in_names
from anp_runtime.database import Connection

__depends__ = ["resolver_001_evidence"]


async def apply(db: Connection) -> None:
    await db.copy_records_to_table("built_in_names", schema_name="resolver", records=built_in_names())


async def rollback(db: Connection) -> None:
    await db.execute("TRUNCATE resolver.built_in_names")
