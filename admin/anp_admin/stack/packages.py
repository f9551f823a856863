"""Programs from conda-forge, installed once for all homes."""

import asyncio
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from anp_admin.stack.home import exclusive
from anp_contracts.errors import AnpError

SERVERS = ("postgresql 18.*", "postgis 3.6.*", "rabbitmq-server 4.2.*")


def packages_folder() -> Path:
    if named := os.environ.get("ANP_PROGRAMS"):
        return Path(named).expanduser().absolute()
    # Under root, PostgreSQL runs as `nobody`, who cannot enter root's home.
    return Path("/var/cache/anp") if os.geteuid() == 0 else Path.home() / ".cache/anp"


async def _install(specs: Sequence[str], prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(
        records, prefix, cache_dir=prefix.with_name("downloads"), show_progress=sys.stderr.isatty()
    )


def installed(name: str = "servers", specs: Sequence[str] = SERVERS) -> Path:
    """The folder that holds these packages. The first call downloads them."""
    prefix = packages_folder() / name
    if re.search(r"[^\w@+=:,./-]", str(prefix)):
        raise AnpError(
            f"RabbitMQ's scripts cannot run from {prefix}. "
            "Set ANP_PROGRAMS to a folder with no spaces or shell characters in its path."
        )
    receipt, wanted = prefix / "installed.txt", "\n".join(specs)

    def is_installed() -> bool:
        return receipt.exists() and receipt.read_text() == wanted

    if is_installed():
        return prefix
    umask = os.umask(0o022)
    try:
        prefix.mkdir(parents=True, exist_ok=True)
        with exclusive(prefix.with_suffix(".lock")):
            if is_installed():  # By another process, while this one waited.
                return prefix
            print(f"Installing {', '.join(specs)} from conda-forge into {prefix}, once.", file=sys.stderr)
            asyncio.run(_install(specs, prefix))
            receipt.write_text(wanted)
    except Exception as error:
        raise AnpError(
            f"Could not install into {prefix}: {error}\nThis step needs to reach conda-forge, even with "
            "--offline. ANP_PROGRAMS names another folder. To use servers of your own, see `anp up --help`."
        ) from error
    finally:
        os.umask(umask)
    return prefix
