"""The supervisord that keeps one home's programs running."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
import xmlrpc.client
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import psutil

from anp_admin.stack.home import Home, is_free, write_private
from anp_contracts.errors import AnpError

MARK = "STARTED_FOR_ANP_HOME"
"""Every process of a stack inherits this variable, so one is found even after its parent was killed."""
_UNANSWERED = (ConnectionError, xmlrpc.client.Fault)
"""What a supervisor raises while it starts or shuts down."""

HEADER = """
[supervisord]
logfile=%(here)s/../logs/supervisor.log
pidfile=%(here)s/supervisor.pid
childlogdir=%(here)s
directory=%(here)s
umask=077
[inet_http_server]
port=127.0.0.1:{port}
username=anp
password={password}
[rpcinterface:supervisor]
supervisor.rpcinterface_factory=supervisor.rpcinterface:make_main_rpcinterface
"""
SECTION = """
[program:{name}]
command={launch} {name}.json {digest}
priority={program.rank}
stopsignal={program.stop_signal}
stopwaitsecs=40
killasgroup=true
autorestart=true
startretries=1000000
redirect_stderr=true
stdout_logfile=../logs/{name}.log
stdout_logfile_maxbytes=20MB
stdout_logfile_backups=2
"""


@dataclass(frozen=True)
class Program:
    command: list[str]
    folder: str
    env: dict[str, str] = field(default_factory=dict)
    user: tuple[int, int] | None = None
    stop_signal: str = "TERM"
    rank: int = 9
    """Lower ranks start earlier and stop later."""
    files: dict[str, str] = field(default_factory=dict)
    """Configuration to write into `folder`. A change restarts the program, as any other field's does."""


def _alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _wait_for_end(processes: list[psutil.Process], seconds: float) -> list[psutil.Process]:
    deadline = time.monotonic() + seconds
    while (processes := [each for each in processes if _alive(each)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    return processes


@dataclass
class Supervisor:
    home: Home

    @property
    def folder(self) -> Path:
        return self.home.folder / "run"

    @property
    def scratch(self) -> Path:
        """Temporary files are on the home's disk, whose room the services watch, and go when the stack stops."""
        return self.folder / "tmp"

    @property
    def rpc(self) -> Any:
        port, password = self.home.ports["supervisor"], self.home.password("supervisor")
        return xmlrpc.client.ServerProxy(f"http://anp:{password}@127.0.0.1:{port}/RPC2").supervisor

    @property
    def _mark(self) -> str:
        """It stays the same when the home is renamed, and differs for a copy of it."""
        folder = self.home.folder.stat()
        return f"{folder.st_dev}:{folder.st_ino}"

    def _process(self) -> psutil.Process | None:
        with suppress(OSError, ValueError, psutil.Error):
            process = psutil.Process(int((self.folder / "supervisor.pid").read_text()))
            if "supervisor.supervisord" in process.cmdline() and self.folder.samefile(process.cwd()):
                return process
        return None

    def programs(self) -> dict[str, Any] | None:
        """What the supervisor says of each program, up or down. None if it does not run."""
        if self._process():
            with suppress(*_UNANSWERED):
                return {each["name"]: each for each in self.rpc.getAllProcessInfo()}
        return None

    def running(self) -> dict[str, int] | None:
        """The process ID of each program that is up. None if the supervisor does not run."""
        programs = self.programs()
        return programs and {name: each["pid"] for name, each in programs.items() if each["pid"]}

    def was_moved(self) -> bool:
        """Its programs still have the paths from before the home was renamed."""
        process = self._process()
        return process is not None and str(self.folder / "supervisor.conf") not in process.cmdline()

    def _configure(self, programs: Mapping[str, Program]) -> None:
        text = HEADER.format(port=self.home.ports["supervisor"], password=self.home.password("supervisor"))
        launch = shlex.join([sys.executable, "-IS", str(Path(__file__).with_name("launch.py"))])
        for name, program in programs.items():
            for file, content in program.files.items():
                write_private(Path(program.folder, file), content)
            described = json.dumps(asdict(program), sort_keys=True)
            write_private(self.folder / f"{name}.json", described)
            digest = hashlib.sha256(described.encode()).hexdigest()[:16]
            text += SECTION.format(
                name=name, program=program, digest=digest, launch=launch.replace("%", "%%")
            )
        write_private(self.folder / "supervisor.conf", text)

    def start(self) -> None:
        """Start with no programs, after ending any that a killed supervisor left behind."""
        self.stop()
        for folder in (self.folder, self.scratch, self.home.folder / "logs"):
            folder.mkdir(mode=0o700, exist_ok=True)
        self.home.reserve_port("supervisor")
        self._configure({})
        self.home.save()
        basics = ("PATH", "HOME", "TZ", "LANG", "LC_ALL", "PYTHONPATH", "LD_LIBRARY_PATH")
        done = subprocess.run(
            [sys.executable, "-m", "supervisor.supervisord", "-c", self.folder / "supervisor.conf"],
            env={name: os.environ[name] for name in basics if name in os.environ}
            | {MARK: self._mark, "TMPDIR": str(self.scratch)},
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        deadline = time.monotonic() + 20
        while is_free(self.home.ports["supervisor"]) or self.running() is None:
            if done.returncode or time.monotonic() > deadline:
                raise AnpError(f"The supervisor did not start in {self.home.folder}. {done.stderr.strip()}")
            time.sleep(0.02)

    def halt(self, names: list[str], kill: bool = False) -> None:
        for name in names:
            self.rpc.stopProcessGroup(name, False)
            if kill and (pid := (self.running() or {}).get(name)):
                with suppress(psutil.NoSuchProcess):
                    psutil.Process(pid).kill()
        while (self.running() or {}).keys() & names:
            time.sleep(0.05)

    def resume(self) -> None:
        """Start the programs that were halted, as by a command that was then interrupted."""
        self.halt([name for name, each in (self.programs() or {}).items() if each["statename"] == "STOPPING"])
        self.rpc.startAllProcesses(False)

    def _remove(self, names: list[str]) -> None:
        self.halt(names)
        for name in names:
            self.rpc.removeProcessGroup(name)

    def apply(self, programs: Mapping[str, Program]) -> None:
        """Run exactly these programs. One that runs already, and has not changed, is left alone."""
        self._configure(programs)
        [[added, changed, removed]] = self.rpc.reloadConfig()
        self._remove(changed + removed)
        for name in changed + added:
            self.rpc.addProcessGroup(name)

    def stop(self) -> bool:
        """End every process of this home, and say if there was any."""
        family = []
        if supervisor := self._process():
            family = [supervisor, *supervisor.children(recursive=True)]
            # On its own, supervisord spends a second on each program. Replicas have a number in their name.
            with suppress(*_UNANSWERED):
                names = list(self.programs() or ())
                self._remove([name for name in names if name[-1].isdigit()])
                self._remove([name for name in names if not name[-1].isdigit() and name != "epmd"])
            with suppress(psutil.NoSuchProcess):
                supervisor.terminate()
            _wait_for_end([supervisor], 120)
        family += [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get(MARK) == self._mark
        ]
        left = family
        for end, seconds in ((psutil.Process.terminate, 15), (psutil.Process.kill, 5)):
            for process in left:
                with suppress(psutil.Error):
                    end(process)
            left = _wait_for_end(left, seconds)
        shutil.rmtree(self.folder, ignore_errors=True)
        return bool(family)
