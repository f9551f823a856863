"""A broker and an S3 server as others would set them up, and a slow link to one. All stay on loopback."""

import asyncio
import json
import re
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import replace

from anp_admin.stack import rabbitmq
from anp_admin.stack.supervision import Program

WEED_PORTS = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


def bare_rabbitmq(home, settings):
    """As the official image starts: with the management API and one administrator."""
    programs = rabbitmq.programs(home)
    lines = [
        line
        for line in programs["rabbitmq"].files["rabbitmq.conf"].splitlines()
        if not re.match("definitions|disk_free", line)
    ]
    lines += settings.splitlines()
    lines += ["default_user = admin", f"default_pass = {home.password('rabbitmq')}"]
    lines += ["management.tcp.ip = 127.0.0.1", f"management.tcp.port = {home.ports['management']}", ""]
    files = {"rabbitmq.conf": "\n".join(lines), "plugins": "[rabbitmq_management]."}
    return programs | {"rabbitmq": replace(programs["rabbitmq"], files=files)}


def seaweedfs(home, tools):
    (folder := home.folder / "s3").mkdir()
    keys = [{"accessKey": "anp", "secretKey": home.password("s3")}]
    identities = [{"name": "anp", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}]
    options = "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.config=s3.json -s3.port.iceberg=0"
    options += " -master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=20"
    options += " -filer.localSocket=filer.sock -s3.localSocket=s3.sock"
    return Program(
        [str(tools / "weed"), *options.split(), *(f"-{name}={home.ports[name]}" for name in WEED_PORTS)],
        str(folder),
        stop_signal="KILL",
        files={"s3.json": json.dumps({"identities": identities})},
    )


@asynccontextmanager
async def slow_link(port, passes=float("inf")):
    """A port that relays to this one at 3 MB a second at most, and falls silent after so many bytes."""

    async def relay(reader, writer):
        nonlocal passes
        with closing(writer), suppress(ConnectionError):
            while chunk := await reader.read(2**16):
                passes -= len(chunk)
                if passes >= 0:
                    writer.write(chunk)
                    await asyncio.sleep(len(chunk) / 3e6)

    async def serve(reader, writer):
        answers, requests = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(relay(reader, requests), relay(answers, writer))

    with closing(await asyncio.start_server(serve, "127.0.0.1", 0)) as server:
        yield server.sockets[0].getsockname()[1]
