"""The files in deploy/: their schemas, and their commands run for real, with no container around them."""

import shutil
import subprocess
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

import lacis
from tests.service.harness import LACIS, certify, graph

DEPLOY = Path(__file__).parents[2] / "deploy"
PASSWORD, TOKEN = "a-password", "a-token-0123456789abcdef"

MANIFESTS = [part for file in sorted(DEPLOY.glob("kubernetes/*")) for part in yaml.safe_load_all(file.read_text())]


def compose_parts():
    text = (DEPLOY / "compose.yaml").read_text().replace("${REDIS_PASSWORD:?set REDIS_PASSWORD}", PASSWORD)
    services = yaml.safe_load(text.replace("$$", "$"))["services"]
    return {name: (service["command"], service["environment"]) for name, service in services.items()}


def kubernetes_parts():
    pods = [manifest["spec"]["template"]["spec"] for manifest in MANIFESTS if "template" in manifest["spec"]]
    return {
        container["name"]: (
            container.get("command") or container["args"],
            {v["name"]: v.get("value", PASSWORD).replace("$(REDIS_PASSWORD)", PASSWORD) for v in container["env"]},
        )
        for pod in pods
        for container in pod["containers"]
    }


def test_the_manifests_follow_the_schemas_of_kubernetes():
    core = [manifest for manifest in MANIFESTS if not manifest["apiVersion"].startswith("keda.sh")]
    for manifest in core:
        kubernetes_validate.validate(manifest, "1.31", strict=True)
    assert len(core) == 6


@pytest.mark.parametrize("parts", [compose_parts, kubernetes_parts])
def test_the_commands_run_a_job(cluster, parts):
    certificate, _ = certify(cluster.folder)
    (cluster.folder / "tokens.toml").write_text(f'[user]\ntoken = "{TOKEN}"\n')
    here = {
        "0.0.0.0:50051": cluster.address,
        "@redis:6379": f"@127.0.0.1:{cluster.redis_port}",
        "@lacis-redis:6379": f"@127.0.0.1:{cluster.redis_port}",
        "redis-server -": f"redis-server - --bind 127.0.0.1 --port {cluster.redis_port} --dir {cluster.folder}",
        "/secrets": str(cluster.folder),
        "/data": str(cluster.folder),
        "9464": str(cluster.metrics_port),
    }

    def moved(word):
        for there, local in here.items():
            if there in word:
                return word.replace(there, local)
        return word

    for name, (command, environment) in parts().items():
        variables = [f"{key}={value}" for key, value in environment.items()]
        cluster.start(name, "env", *map(moved, variables), *([] if name == "redis" else LACIS), *map(moved, command))
    client = lacis.Client(cluster.address, token=TOKEN, tls=parts is kubernetes_parts and certificate)
    assert client.submit_idtm(graph(), 2).result(timeout=300).types == 2


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="needs docker-compose")
def test_compose_accepts_its_file(monkeypatch):
    monkeypatch.setenv("REDIS_PASSWORD", PASSWORD)
    command = ["docker-compose", "--file", DEPLOY / "compose.yaml", "config", "--services"]
    assert sorted(subprocess.check_output(command, text=True).split()) == ["api", "redis", "worker"]
