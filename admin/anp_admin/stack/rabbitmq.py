"""The home's own RabbitMQ, with every port on loopback."""

import json
from pathlib import Path

from anp_admin import accounts
from anp_admin.stack.home import Home
from anp_admin.stack.packages import installed
from anp_admin.stack.supervision import Program

PORTS = ("rabbitmq", "erlang", "epmd")

CONFIGURATION = """
listeners.tcp.1 = 127.0.0.1:{port}
distribution.listener.interface = 127.0.0.1
definitions.import_backend = local_filesystem
definitions.local.path = definitions.json
log.console = true
log.console.level = warning
log.console.use_colors = off
log.file = false
"""
# Idle schedulers would spin.
ERLANG_FLAGS = "+sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false"


def admin_url(home: Home) -> str:
    return f"amqp://admin:{home.password('rabbitmq')}@127.0.0.1:{home.ports['rabbitmq']}/"


def data_folder(home: Home) -> Path:
    return home.folder / "rabbitmq" / "data"


def programs(home: Home) -> dict[str, Program]:
    prefix, folder = installed(), home.folder / "rabbitmq"
    folder.mkdir(mode=0o700, exist_ok=True)
    env = {
        "PATH": f"{prefix / 'bin'}:/usr/bin:/bin",
        "HOME": str(folder),
        "LC_ALL": "C.UTF-8",
        "ERL_EPMD_ADDRESS": "127.0.0.1",
        "ERL_EPMD_PORT": str(home.ports["epmd"]),
        "RUNNING_UNDER_SYSTEMD": "true",  # Its script then becomes the server, which cannot be left an orphan.
        "RABBITMQ_NODENAME": "anp@localhost",
        "RABBITMQ_DIST_PORT": str(home.ports["erlang"]),
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": ERLANG_FLAGS,
        "RABBITMQ_CONF_ENV_FILE": str(folder / "none"),
        "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
        "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
        "RABBITMQ_MNESIA_BASE": str(data_folder(home)),
        "RABBITMQ_LOG_BASE": str(folder),
    }
    passwords = {account: home.password(account) for account in accounts.BROKER_ACCOUNTS}
    [version] = (record.name.split("-")[2] for record in prefix.glob("conda-meta/rabbitmq-server-*.json"))
    files = {
        "rabbitmq.conf": CONFIGURATION.format(port=home.ports["rabbitmq"]),
        "plugins": "[].",
        "definitions.json": json.dumps(
            accounts.broker_definitions(admin_url(home), passwords, with_admin=True, version=version)
        ),
    }
    return {
        # Left to RabbitMQ, the port mapper would detach and outlive it.
        "epmd": Program([str(prefix / "bin/epmd")], str(folder), env, rank=1),
        "rabbitmq": Program(
            [str(prefix / "lib/rabbitmq/sbin/rabbitmq-server")], str(folder), env, rank=2, files=files
        ),
    }
