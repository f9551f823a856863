"""A home folder, and what it remembers from one start to the next."""

import fcntl
import json
import os
import random
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

STATE_FILE = "stack.json"
DEMO_FILE = "DEMO.txt"
"""Marks a home of generated data, which `anp up` keeps offline."""
PORTS = range(15000, 30000)
"""Below the range that systems hand to outgoing connections, which could take a port while its server is down."""


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def write_private(path: Path, text: str) -> None:
    """All or nothing, and for the owner's eyes only."""
    draft = path.with_name(f".{path.name}.draft")
    with os.fdopen(
        os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8"
    ) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


@contextmanager
def exclusive(lock_file: Path, wait: bool = True) -> Iterator[None]:
    with lock_file.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield


@dataclass
class Home:
    folder: Path
    ports: dict[str, int] = field(default_factory=dict)
    passwords: dict[str, str] = field(default_factory=dict)
    external: dict[str, str] = field(default_factory=dict)
    """Admin URLs that stand in for local servers: `database`, `broker` and `broker_api`."""
    blob_url: str | None = None
    replicas: dict[str, int] = field(default_factory=dict)
    settings: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each service's variables, as of the last start."""

    def __post_init__(self) -> None:
        self._claims: dict[int, socket.socket] = {}

    @classmethod
    def load(cls, folder: Path) -> Self:
        state = folder / STATE_FILE
        return cls(folder.resolve(), **(json.loads(state.read_bytes()) if state.exists() else {}))

    def save(self) -> None:
        state = {name: value for name, value in asdict(self).items() if name != "folder"}
        write_private(self.folder / STATE_FILE, json.dumps(state, indent=2))

    @property
    def was_ready(self) -> bool:
        """The API gets its port only once the database and the broker are prepared."""
        return "api" in self.ports

    def password(self, name: str) -> str:
        return self.passwords.setdefault(name, secrets.token_hex(16))

    def claim_port(self, port: int) -> bool:
        """A free port is not yet this home's: another may be starting too. Holding its UDP twin settles that."""
        if port not in self._claims:
            twin = socket.socket(type=socket.SOCK_DGRAM)
            try:
                twin.bind(("127.0.0.1", port))
            except OSError:
                twin.close()
                return False
            self._claims[port] = twin
        return is_free(port)

    def release_ports(self) -> None:
        """Call it once the servers listen."""
        while self._claims:
            self._claims.popitem()[1].close()

    def reserve_port(self, name: str) -> None:
        """For a server that is about to start: keep its port, unless another program has taken it."""
        while name not in self.ports or not self.claim_port(self.ports[name]):
            if (port := random.SystemRandom().choice(PORTS)) not in self.ports.values():
                self.ports[name] = port

    @property
    def damaged_broker_data(self) -> Path:
        return self.folder / "rabbitmq" / "damaged"

    def log(self, program: str) -> Path:
        return self.folder / "logs" / f"{program}.log"
