"""`treegame health`, and the Dockerfile's and the manifest's own settings on the real program."""

import json
import re
import socket
from pathlib import Path

import grpc
import pytest
import yaml
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from replica import FREE_PORT, ROOT, Replica, output, path_question, run
from treegame.v1.treegame_pb2_grpc import TreeGameServiceStub

DEPLOY = ROOT / "examples/deploy"
# The last instruction of each kind, which is the final stage's.
IMAGE = dict(
    re.findall(r"^([A-Z]+) (.*)", (DEPLOY / "Dockerfile").read_text().replace("\\\n", ""), re.M)
)
VARIABLES = dict(it.split("=") for it in IMAGE["ENV"].split())
ADDRESSES = ["TREEGAME_LISTEN", "TREEGAME_ADMIN_LISTEN"]
PORTS = [int(VARIABLES[name].removeprefix("0.0.0.0:")) for name in ADDRESSES]
DEPLOYMENT, SERVICE, AUTOSCALER = yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text())
POD = DEPLOYMENT["spec"]["template"]
[CONTAINER] = POD["spec"]["containers"]


def container(args, **variables):
    """The image's program and variables, but on free loopback ports."""
    variables = VARIABLES | dict.fromkeys(ADDRESSES, FREE_PORT) | variables
    return Replica(*json.loads(IMAGE["ENTRYPOINT"]), *args, env=variables)


def health(address, *flags):
    done = run("treegame", "health", "--server", address, *flags)
    return done.returncode, done.stdout + done.stderr


def test_health_follows_the_server(serve):
    server = serve("--drain-delay", "1h")
    assert health(server.address) == (0, "SERVING\n")
    assert output("treegame", "health", env={"TREEGAME_LISTEN": server.address}) == "SERVING\n"
    server.drain()
    assert health(server.address) == (1, f"treegame: {server.address} is NOT_SERVING\n")


@pytest.mark.parametrize(("listens", "words"), [(False, "cannot connect"), (True, "no answer")])
def test_health_fails_where_nothing_answers(listens, words):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        code, printed = health(f"127.0.0.1:{silent.getsockname()[1]}", "--timeout", "2s")
    assert code == 1
    assert words in printed


def test_health_over_tls(serve, pem):
    address = serve(*pem.flags).address
    identity = ["--client-cert", pem.cert, "--client-key", pem.key]
    assert health(address, "--ca-cert", pem.ca, *identity) == (0, "SERVING\n")
    assert health(address, "--ca-cert", pem.ca)[0] == 1
    code, printed = health(address)
    assert code == 1
    assert "TLS" in printed


@pytest.mark.parametrize("secure", [False, True])
def test_the_image_serves_and_passes_its_own_health_check(pem, secure):
    tls = {"TREEGAME_TLS_CERT": pem.cert, "TREEGAME_TLS_KEY": pem.key} if secure else {}
    check = json.loads(IMAGE["HEALTHCHECK"].split(" CMD ")[1])
    with container(json.loads(IMAGE["CMD"]), **tls) as server:
        # The check runs with the image's variables, and has to get from 0.0.0.0 to loopback.
        bound = [it.address.replace("127.0.0.1", "0.0.0.0") for it in [server, server.admin]]
        variables = VARIABLES | tls | dict(zip(ADDRESSES, bound, strict=True))
        assert output(*check, env=variables) == "SERVING\n"
        server.process.terminate()
        assert server.process.wait() == 0


def test_the_image_is_built_with_the_crates_rust_and_is_not_root():
    version = re.search(r'rust-version = "(.*)"', (ROOT / "Cargo.toml").read_text())[1]
    assert f"FROM rust:{version}-" in (DEPLOY / "Dockerfile").read_text()
    assert all(int(number) > 0 for number in IMAGE["USER"].split(":"))


def test_the_pod_serves_over_tls_and_its_probes_follow_the_drain(pem, tmp_path):
    def probe(server, kind):
        settings = CONTAINER[kind]["grpc"]
        address = dict(zip(PORTS, [server, server.admin], strict=True))[settings["port"]].address
        with grpc.insecure_channel(address) as channel:
            request = HealthCheckRequest(service=settings.get("service"))
            return HealthStub(channel).Check(request).status

    # A secret of the type `tls` has these two files.
    (tmp_path / "tls.crt").symlink_to(pem.cert)
    (tmp_path / "tls.key").symlink_to(pem.key)
    [mount] = CONTAINER["volumeMounts"]
    args = [it.replace(f"={mount['mountPath']}/", f"={tmp_path}/") for it in CONTAINER["args"]]
    with container(args) as server:
        scraped = POD["metadata"]["annotations"]
        assert int(scraped["prometheus.io/port"]) == PORTS[1]
        assert server.admin.http("GET", scraped["prometheus.io/path"]).status == 200
        for kind in ["readinessProbe", "livenessProbe"]:
            assert probe(server, kind) == HealthCheckResponse.SERVING
        limit = int(CONTAINER["resources"]["limits"]["memory"].removesuffix("Gi")) << 30
        assert server.metric("memory_budget_bytes") == limit / 2
        server.drain()
        assert probe(server, "readinessProbe") == HealthCheckResponse.NOT_SERVING
        question, score = path_question(7)
        credentials = grpc.ssl_channel_credentials(Path(pem.ca).read_bytes())
        with grpc.secure_channel(server.address, credentials) as channel:
            assert TreeGameServiceStub(channel).Respond(question).best.score == score
        assert server.process.wait() == 0


def test_the_manifest_agrees_with_itself_and_the_image():
    drain = re.findall(r"--drain-(?:delay|timeout)=(\d+)s", " ".join(CONTAINER["args"]))
    delay, timeout = map(int, drain)
    assert POD["spec"]["terminationGracePeriodSeconds"] > delay + timeout
    ports = {it["name"]: it["containerPort"] for it in CONTAINER["ports"]}
    assert list(ports.values()) == PORTS == [int(it) for it in IMAGE["EXPOSE"].split()]
    assert [ports[it["targetPort"]] for it in SERVICE["spec"]["ports"]] == PORTS[:1]
    [volume], [mount] = POD["spec"]["volumes"], CONTAINER["volumeMounts"]
    assert volume["name"] == mount["name"]
    assert (
        f"secret tls {volume['secret']['secretName']} " in (ROOT / "docs/deployment.md").read_text()
    )
    labels = POD["metadata"]["labels"]
    assert SERVICE["spec"]["selector"] == DEPLOYMENT["spec"]["selector"]["matchLabels"] == labels
    assert AUTOSCALER["spec"]["scaleTargetRef"]["name"] == DEPLOYMENT["metadata"]["name"]
