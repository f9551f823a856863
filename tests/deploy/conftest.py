import json
import shutil
import subprocess
from pathlib import Path

import pytest

from anp_admin.stack.packages import installed
from tests.harness import clean_env

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def tools():
    return installed("deploy-tools", ("docker-compose", "kustomize", "seaweedfs")) / "bin"


@pytest.fixture(scope="session")
def compose_project(tools, tmp_path_factory):
    """Runs docker-compose on a copy of compose.yaml, away from a developer's own .env."""
    folder = tmp_path_factory.mktemp("compose")
    shutil.copy(ROOT / "compose.yaml", folder)
    subprocess.run([ROOT / "deploy/make-secrets", folder / "secrets"], check=True)
    (folder / "settings.env").write_text("ANP_MIN_FREE_BYTES=1000\n")
    (folder / "api.env").write_text(
        "ANP_NOTIFY_URL='json://127.0.0.1:9/$ecret'\nANP_CONSOLE_URL=https://anp.test\n"
    )

    def run(*args):
        command = [tools / "docker-compose", "--profile", "*", *args]
        return subprocess.run(command, cwd=folder, env=clean_env(), capture_output=True, text=True)

    return run


@pytest.fixture(scope="session")
def compose(compose_project):
    done = compose_project("--env-file", "secrets", "config", "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="session")
def containers(compose):
    return compose["services"]
