"""`docker compose up`, and each override file."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
import yaml

import images

from base_image import BUILD_PATIENCE, base_image
from checks import (SCENE, ClientStream, assert_command_renders, assert_confines_workers, assert_is_the_scene,
                    assert_reads_cad, assert_renders, assert_serves_the_viewer, assert_streams)
from engine import docker, run, unique_name
from harness import pixels, problem, wait_until
from stack import Client, Container, Stack, free_port

MAIN = "docker-compose.yml"
TOKEN = "a-token-for-these-tests"


def wait_until_healthy(stack):
    wait_until(lambda: stack.inspect("farframe")["State"]["Health"]["Status"] == "healthy", "the health check to pass")


def signed_in(stack):
    """As the manual says to do it."""
    Client(stack.port).wait_until_ready()
    return Client(stack.port, stack.compose("exec", "-T", "farframe", "farframe", "token").split()[0])


def processes(stack, service):
    """The /proc status of each process in the service's container, as a map, without the one that reads them."""
    text = stack.execute(service, "sh", "-c", "exec cat /proc/[0-9]*/status", status=None).stdout
    found = [dict(re.findall(r"^(\w+):\s*(.*)", block, re.MULTILINE)) for block in re.split(r"(?m)^(?=Name:)", text)]
    return [process for process in found if process and process["Name"] != "cat"]


@pytest.fixture(scope="module")
def stack():
    with Stack(MAIN) as running:
        yield running.up()


def test_compose_builds_an_image_that_renders():
    name = unique_name()
    # Compose then finds each layer in the cache.
    images.farframe()
    project = Stack(MAIN, env={"FARFRAME_IMAGE": name, "FARFRAME_BASE_IMAGE": base_image()})
    try:
        project.compose("build", "--build-arg", f"SOURCE_IMAGE={images.source()}", timeout=BUILD_PATIENCE)
        with Container(name) as container:
            assert_command_renders(container)
    finally:
        docker("rmi", name, status=None)


def test_with_no_settings_it_renders_streams_and_serves_the_viewer(stack):
    client = signed_in(stack)
    assert_renders(client)
    assert_reads_cad(client)
    assert_streams(client)
    assert_serves_the_viewer(client)
    wait_until_healthy(stack)


def test_with_no_settings_it_needs_a_token_that_it_does_not_log(stack):
    token = signed_in(stack).headers["Authorization"].split()[1]
    problem(Client(stack.port).render(SCENE), 401, "unauthorized")
    assert "farframe token" in stack.logs() and token not in stack.logs()


def test_with_no_settings_only_this_machine_reaches_it():
    project = Stack(MAIN)
    del project.env["FARFRAME_PUBLISH"]
    [port] = yaml.safe_load(project.compose("config"))["services"]["farframe"]["ports"]
    assert "127.0.0.1" in str(port)


def test_it_runs_without_privileges_and_writes_only_its_data(stack):
    assert_renders(signed_in(stack))
    running = processes(stack, "farframe")
    assert len(running) > 2
    for process in running:
        assert set(process["Uid"].split()) == {"10001"} and process["NoNewPrivs"] == "1"
        assert int(process["CapBnd"], 16) == 0
    writable = stack.execute("farframe", "find", "/", "-xdev", "-type", "d", "-writable", status=None).stdout
    assert sorted(writable.split()) == ["/data", "/tmp"]
    assert not stack.execute("farframe", "find", "/tmp", "-name", "*shader*").stdout


def test_the_workers_sandbox_holds_inside_the_container(stack):
    assert_confines_workers(signed_in(stack))


def test_every_back_end_that_needs_no_gpu_works(stack):
    signed_in(stack)
    for backend in ("cpu", "egl", "osmesa"):
        stack.execute("farframe", "farframe", "render", "-", "-o", f"/tmp/{backend}.png", "--backend", backend,
                      stdin=json.dumps(SCENE).encode())


def test_the_command_line_in_the_image_can_use_the_server(stack):
    token = signed_in(stack).headers["Authorization"].split()[1]
    stack.execute("farframe", "sh", "-ec", "cat >/tmp/a.off; farframe thumbnails /tmp/a.off -o /tmp/out "
                  f"--server http://127.0.0.1:8080 --token {token}; test -s /tmp/out/a.off.png",
                  stdin=b"OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")


def test_the_health_check_fails_when_nothing_is_ready(stack):
    signed_in(stack)
    stack.execute("farframe", "healthcheck")
    stack.execute("farframe", "env", "FARFRAME_PORT=8081", "healthcheck", status=1)


def assert_stops_cleanly(stack, client):
    with ClientStream(client) as stream, ThreadPoolExecutor() as background:
        stream.load(SCENE)
        stream.final()
        stopping = background.submit(stack.compose, "stop")
        reason, close = stream.receive(), stream.receive()
    stopping.result()
    assert (reason["code"], close["code"]) == ("unavailable", 1001)
    assert stack.inspect("farframe")["State"]["ExitCode"] == 0


def test_a_stop_is_clean_and_a_new_container_has_the_assets_and_the_token():
    with Stack(MAIN) as stack:
        client = signed_in(stack.up())
        asset = client.post("/v1/assets", SCENE).json()["id"]
        assert_stops_cleanly(stack, client)
        stack.compose("down")
        assert stack.containers("farframe") == []
        stack.up()
        client.wait_until_ready()
        assert [listed["id"] for listed in client.get("/v1/assets").json()["assets"]] == [asset]
        assert_is_the_scene(pixels(client.get(f"/v1/assets/{asset}/render")))


def test_a_server_that_dies_is_started_again(stack):
    client = signed_in(stack)
    [server] = [process for process in processes(stack, "farframe") if process["PPid"] == "1"]
    restarts = stack.inspect("farframe")["RestartCount"]
    stack.execute("farframe", "sh", "-c", f"kill -KILL {server['Pid']}", status=None)
    wait_until(lambda: stack.inspect("farframe")["RestartCount"] > restarts, "a restart")
    assert_renders(client.wait_until_ready())


def test_it_sizes_itself_to_the_containers_limits_and_takes_settings():
    settings = {"FARFRAME_CONTAINER_CPUS": 1, "FARFRAME_CONTAINER_MEMORY": "1g", "FARFRAME_TOKEN": TOKEN,
                "FARFRAME_MAX_WAITING": 7}
    with Stack(MAIN, env=settings) as limited:
        client = Client(limited.up().port, TOKEN).wait_until_ready()
        assert_renders(client)
        info = client.get("/v1/info").json()
        assert (info["workers"], info["threads"], info["limits"]["waiting_requests"]) == (1, 1, 7)
        assert (info["limits"]["memory_bytes"], info["limits"]["body_bytes"]) == (640 << 20, 192 << 20)


@pytest.fixture(scope="module")
def behind_tls(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", 2, "-subj", "/CN=localhost", "-addext",
        "subjectAltName=DNS:localhost", "-out", certificate, "-keyout", key)
    key.chmod(0o600)
    url = f"https://localhost:{port}/pictures"
    settings = {"FARFRAME_PUBLIC_URL": url, "FARFRAME_PUBLISH_TLS": f"127.0.0.1:{port}", "FARFRAME_TOKEN": TOKEN,
                "FARFRAME_TLS_CERTIFICATE": certificate, "FARFRAME_TLS_KEY": key}
    with Stack(MAIN, "docker/tls.yml", env=settings) as running:
        client = Client(port, TOKEN, url)
        client.session.verify = str(certificate)
        running.up()
        yield running, client.wait_until_ready()


def test_through_tls_it_renders_streams_and_serves_the_viewer(behind_tls):
    stack, client = behind_tls
    assert_renders(client)
    assert_streams(client)
    assert_serves_the_viewer(client)
    problem(client.render(SCENE, headers={"Authorization": None}), 401, "unauthorized")
    with pytest.raises(requests.exceptions.SSLError):
        requests.get(client.url, proxies={"https": ""})
    wait_until_healthy(stack)


def test_through_tls_http_2_works(behind_tls, tmp_path):
    _, client = behind_tls
    version = run("curl", "--silent", "--fail", "--http2", "--noproxy", "*", "--cacert", client.session.verify,
                  "--oauth2-bearer", TOKEN, "--data-binary", "@-", "--output", tmp_path / "picture.png", "--write-out",
                  "%{http_version}", f"{client.url}/v1/render", stdin=json.dumps(SCENE).encode()).stdout
    assert version == "2"
    assert_is_the_scene(pixels(tmp_path / "picture.png"))


def test_haproxy_gives_up_root_once_it_has_the_key(behind_tls):
    [haproxy] = [process for process in processes(behind_tls[0], "haproxy") if process["Name"] == "haproxy"]
    assert "0" not in haproxy["Uid"].split() and int(haproxy["CapPrm"], 16) == 0


def test_haproxy_finds_a_server_that_was_made_again(behind_tls):
    stack, client = behind_tls
    stack.up("--no-deps", "--force-recreate", "farframe")
    assert_renders(client.wait_until_ready())


def test_through_tls_a_viewer_is_told_of_a_stop(behind_tls):
    stack, client = behind_tls
    try:
        assert_stops_cleanly(stack, client)
    finally:
        stack.up()
        client.wait_until_ready()


def merged(override, **env):
    return yaml.safe_load(Stack(MAIN, override, env=env).compose("config"))["services"]["farframe"]


def test_the_gpu_overrides_ask_for_a_device_and_keep_the_confinement():
    nvidia, dri = merged("docker/nvidia.yml"), merged("docker/dri.yml", FARFRAME_RENDER_GROUP=105)
    [request] = nvidia["deploy"]["resources"]["reservations"]["devices"]
    assert request["driver"] == "nvidia" and {"gpu", "graphics"} <= set(request["capabilities"])
    assert "/dev/dri" in str(dri["devices"]) and dri["group_add"] == ["105"]
    for service in (nvidia, dri):
        assert service["environment"]["FARFRAME_BACKEND"] == "gpu"
        assert service["read_only"] and service["cap_drop"] == ["ALL"]


@pytest.mark.parametrize("override", ["docker/dri.yml", "docker/tls.yml"])
def test_an_override_says_how_to_give_a_setting_that_it_lacks(override):
    with pytest.raises(AssertionError, match="set it to"):
        merged(override)
