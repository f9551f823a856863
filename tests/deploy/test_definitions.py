import re
import subprocess
from pathlib import Path

import pytest
import yaml

from anp_admin import accounts
from anp_contracts.vocabulary import SERVICES
from anp_runtime import topology

DEPLOY = Path(__file__).parents[2] / "deploy"
MIB = 2**20
OUTBOUND = ("discovery", "fetcher", "geocoder", "api")


@pytest.fixture(scope="module")
def manifests(tools):
    built = subprocess.run(
        [tools / "kustomize", "build", DEPLOY / "kubernetes"], check=True, capture_output=True
    )
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(built.stdout)}


def test_compose_has_no_default_password(compose_project):
    done = compose_project("config", "--quiet")
    assert done.returncode
    assert "deploy/make-secrets" in done.stderr


def test_secrets_are_private_distinct_and_never_overwritten(tmp_path):
    make = [DEPLOY / "make-secrets", tmp_path / "env"]
    subprocess.run(make, check=True)
    text = (tmp_path / "env").read_text()
    assert len(set(re.findall(r"=([0-9a-f]{32})\n", text))) == len(text.splitlines())
    assert (tmp_path / "env").stat().st_mode & 0o077 == 0
    assert subprocess.run(make).returncode == 1
    assert (tmp_path / "env").read_text() == text


def test_each_own_image_is_built_by_one_container_only_when_missing_and_is_never_pulled(containers):
    own = {name: each for name, each in containers.items() if each["image"].startswith("anp-")}
    assert own.keys() == {*SERVICES, "migrate", "anp", "postgres"}
    assert {each["pull_policy"] for each in own.values()} == {"never"}
    builders = {name: each["image"] for name, each in containers.items() if "build" in each}
    assert builders == {"migrate": "anp-ingest", "postgres": "anp-postgres"}
    # Starting any one service therefore builds its image.
    assert all("migrate" in containers[service]["depends_on"] for service in SERVICES)


def test_every_image_that_starts_by_default_comes_from_an_official_one_which_has_arm64(containers):
    images = [each["image"] for each in containers.values() if "profiles" not in each]
    for folder in (DEPLOY.parent, DEPLOY / "postgres"):
        images += re.findall(r"^FROM (\S+)", (folder / "Dockerfile").read_text(), re.M)
    names = {image.partition(":")[0] for image in images if not image.startswith("anp-")}
    assert names == {"python", "postgres", "rabbitmq"}
    # An existing volume was written by this release of PostgreSQL, with this Debian's collations.
    assert "postgres:18-trixie" in images


def test_compose_gives_settings_to_every_program_and_the_apis_own_to_it_alone(containers):
    def knowing(variable):
        return {name for name, each in containers.items() if variable in each.get("environment", ())}

    assert knowing("ANP_MIN_FREE_BYTES") == {*SERVICES, "migrate", "anp"}
    assert knowing("ANP_NOTIFY_URL") == knowing("ANP_CONSOLE_URL") == {"api"}


def test_only_the_proxy_listens_beyond_loopback_and_only_on_request(containers):
    ports = [(name, port) for name, each in containers.items() for port in each.get("ports", ())]
    assert [name for name, port in ports if port.get("host_ip") != "127.0.0.1"] == ["proxy"]
    assert containers["proxy"]["profiles"] == ["public"]


def test_the_proxy_reaches_only_the_api_and_uses_its_public_port(containers):
    proxy, text = containers["proxy"], (DEPLOY / "proxy/nginx.conf").read_text()
    near = {name for name, each in containers.items() if each["networks"].keys() & proxy["networks"]}
    assert near == {"api", "proxy"}
    assert f"server api:{containers['api']['environment']['ANP_API_PUBLIC_PORT']} " in text
    assert f"listen {proxy['ports'][0]['target']} ssl" in text


def test_the_public_namespaces_and_service_reach_only_the_public_port(manifests):
    [container] = manifests["Deployment", "api"]["spec"]["template"]["spec"]["containers"]
    ports = {each["name"]: each["containerPort"] for each in container["ports"]}
    [served] = manifests["Service", "api-public"]["spec"]["ports"]
    port = ports[served["targetPort"]]
    assert {"name": "ANP_API_PUBLIC_PORT", "value": str(port)} in container["env"]
    assert port != ports["http"]
    rules = manifests["NetworkPolicy", "clients"]["spec"]["ingress"]
    assert [rule["ports"] for rule in rules if "anp-ingest/public" in str(rule)] == [[{"port": port}]]


@pytest.mark.parametrize("service", SERVICES)
def test_a_container_is_limited_and_knows_only_its_own_password(containers, service):
    container, admin = containers[service], containers["migrate"]["environment"]
    assert int(container["mem_limit"]) == (1280 if service == "parser" else 256) * MIB
    assert set(re.findall(r":([0-9a-f]{32})@", str(container))) == {admin[f"ANP_PASSWORD_{service.upper()}"]}
    assert ("outside" in container["networks"]) == (service in OUTBOUND)
    # Either would stop `--scale`.
    assert "container_name" not in container
    assert ("ports" in container) == (service == "api")


@pytest.mark.parametrize("service", SERVICES)
def test_a_pod_has_probes_limits_and_the_accounts_that_the_migration_creates(manifests, service):
    pod = manifests["Deployment", service]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    env = dict(manifests["ConfigMap", container["envFrom"][0]["configMapRef"]["name"]]["data"])
    for each in container["env"]:  # Kubernetes expands $(NAME) from the variables before it.
        value = each.get("value") or each["valueFrom"]["secretKeyRef"]["key"]
        env[each["name"]] = re.sub(r"\$\((\w+)\)", lambda match: env[match[1]], value)

    password = f"ANP_PASSWORD_{service.upper()}"
    database, broker = f"postgresql://{env['DATABASE_ADDRESS']}/anp", f"amqp://{env['BROKER_ADDRESS']}"
    assert env["ANP_DATABASE_URL"] == accounts.database_url(database, service, password)
    assert env["ANP_BROKER_URL"] == accounts.broker_url(broker, service, password)
    assert container["args"] == ["run", service]
    assert container["readinessProbe"]["httpGet"]["path"] == "/readyz"
    assert container["resources"]["limits"]["memory"] == ("1280Mi" if service == "parser" else "256Mi")
    assert pod["securityContext"]["runAsNonRoot"]


def test_the_documented_steps_label_the_namespaces_before_the_policies_apply(manifests):
    guide = (DEPLOY.parent / "docs/deployment.md").read_text()
    policies = str([each for (kind, _), each in manifests.items() if kind == "NetworkPolicy"])
    assert re.search(r"kubectl label namespace \S+ anp-ingest/stores=true.*kubectl apply -k", guide, re.S)
    assert set(re.findall(r"anp-ingest/[a-z]+(?==true)", guide)) == set(
        re.findall(r"anp-ingest/[a-z]+", policies)
    )
    assert "KEDA 2.16 or later" in guide


def test_the_migration_never_runs_out_of_tries(manifests):
    job = manifests["Job", "migrate"]["spec"]
    assert (job["backoffLimit"], job["template"]["spec"]["restartPolicy"]) == (2**31 - 1, "OnFailure")
    assert "activeDeadlineSeconds" not in job


def pods_given(manifests, secret):
    return {
        name
        for (kind, name), each in manifests.items()
        if kind in ("Deployment", "Job")
        for source in each["spec"]["template"]["spec"]["containers"][0]["envFrom"]
        if source.get("secretRef") == {"name": secret, "optional": True}
    }


def test_the_pods_that_call_out_know_the_proxy_and_reach_it_or_a_mail_server_on_any_port(manifests):
    policy = manifests["NetworkPolicy", "outbound"]["spec"]
    [selector], [rule] = policy["podSelector"]["matchExpressions"], policy["egress"]
    assert set(selector["values"]) == pods_given(manifests, "anp-proxy") == set(OUTBOUND)
    assert rule["ports"] == [{"protocol": "TCP"}]
    public, labelled = rule["to"]
    assert {"10.0.0.0/8", "169.254.0.0/16"} <= set(public["ipBlock"]["except"])
    assert labelled == {"namespaceSelector": {"matchLabels": {"anp-ingest/outbound": "true"}}}


def test_only_the_apis_pod_gets_the_apis_secret(manifests):
    assert pods_given(manifests, "anp-api") == {"api"}
    assert pods_given(manifests, "anp-s3") == set(SERVICES)


@pytest.mark.parametrize("service", ["parser", "geocoder"])
def test_keda_watches_the_services_own_queue(manifests, service):
    [trigger] = manifests["ScaledObject", service]["spec"]["triggers"]
    [settings] = [each["data"] for (kind, _), each in manifests.items() if kind == "ConfigMap"]
    assert trigger["metadata"]["queueName"] == topology.work_queue(service)
    assert trigger["metadata"]["host"] == f"amqp://{settings['BROKER_ADDRESS']}"
    assert "replicas" not in manifests["Deployment", service]["spec"]
