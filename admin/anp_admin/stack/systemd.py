"""A systemd unit that starts a home at boot."""

import hashlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from anp_admin.stack.packages import packages_folder
from anp_contracts.errors import AnpError

UNIT = """\
[Unit]
Description=anp-ingest
After=network-online.target
Wants=network-online.target
StartLimitIntervalSec=0

[Service]
Type=forking
Environment={environment}
ExecStart={anp} up{options}
ExecStop={anp} down
PIDFile={pid_file}
# `anp up` prints the console's password, which must stay out of the journal.
StandardOutput=null
StandardError=journal
# An upgrade migrates as it starts.
TimeoutStartSec=infinity
TimeoutStopSec=180
Restart=on-failure
RestartSec=30
# The supervisor starts a program again if the kernel ends it for lack of memory.
OOMPolicy=continue

[Install]
WantedBy={target}
"""


def is_system_wide() -> bool:
    return os.geteuid() == 0


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def unit(home: Path, options: Sequence[str]) -> str:
    if not str(home).isprintable():
        raise AnpError("A unit cannot name a home that has a control character in its path.")
    return UNIT.format(
        environment=" ".join(map(_quoted, (f"ANP_HOME={home}", f"ANP_PROGRAMS={packages_folder()}"))),
        anp=f"{_quoted(sys.executable)} -m anp_cli",
        options="".join(f" {each}" for each in options),
        pid_file=str(home / "run" / "supervisor.pid").replace("%", "%%"),
        target="multi-user.target" if is_system_wide() else "default.target",
    )


def unit_file(home: Path, folder: Path | None) -> Path:
    """`anp.service`, unless another home has that name."""
    own = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user")
    path = (folder or (Path("/etc/systemd/system") if is_system_wide() else own)) / "anp.service"
    if path.exists() and _quoted(f"ANP_HOME={home}") not in path.read_text():
        return path.with_stem(f"anp-{hashlib.sha256(os.fsencode(home)).hexdigest()[:8]}")
    return path
