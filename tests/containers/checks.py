"""What any installed Farframe must do, however it got there."""

import json
import ssl

import websocket

from cad_files import cart, iges_box
from harness import PATIENCE, ROOT, Server, pixels
from scenes import RED, at, coverage, flat_scene, rectangle, unlit
from stream_peer import Stream

SCENE = flat_scene(unlit(rectangle(0, 0, 10, 4), "red"))


def assert_is_the_scene(picture):
    assert coverage(picture) == 40 and at(picture, 5, 2) == RED


def assert_renders(client):
    assert_is_the_scene(client.picture(SCENE))


def assert_reads_cad(client):
    for model in (cart(), iges_box((2, 3, 4))):
        assert 0.1 < (client.picture(model, size=64)[..., 3] > 0).mean() < 0.9


def assert_serves_the_viewer(client):
    page = client.get("/")
    assert page.status_code == 200 and page.headers["Content-Type"].startswith("text/html")
    scripts = list((ROOT / "web_client/app").glob("*.js"))
    assert scripts
    for script in scripts:
        assert client.get(f"/app/{script.name}").content == script.read_bytes(), script.name
    assert b"farframe-view" in client.get("/farframe-view.js").content
    assert client.get("/v1/examples/materials").json() == json.loads((ROOT / "examples/materials.json").read_text())


def assert_confines_workers(client):
    """Whatever holds on this kernel outside a container must hold inside one."""
    with Server("--workers", 1) as plain:
        outside = plain.get("/v1/info").json()["sandbox"]
    inside = client.get("/v1/info").json()["sandbox"]
    assert inside["allow_list"] and inside["no_network"] and inside["no_programs"] and inside["memory_limit"]
    assert [name for name, holds in outside.items() if holds and not inside[name]] == []


class ClientStream(Stream):
    """A stream at a client's own address, with its token and its trust in a certificate."""

    def __init__(self, client):
        trust = ssl.create_default_context(cafile=client.session.verify) if client.url.startswith("https") else None
        self.socket = websocket.create_connection(f"ws{client.url.removeprefix('http')}/v1/stream", PATIENCE,
                                                  http_no_proxy=["*"], header=client.headers, sslopt={"context": trust},
                                                  origin="/".join(client.url.split("/")[:3]))
        self.seq = 0


def assert_streams(client):
    with ClientStream(client) as stream:
        stream.load(SCENE)
        assert_is_the_scene(stream.final())
        stream.patch("/nodes/0/scale", 2)
        assert coverage(stream.final()) == 160


def assert_command_renders(container):
    container.write("/tmp/scene.json", json.dumps(SCENE).encode())
    container.shell("farframe render /tmp/scene.json -o /tmp/scene.png")
    assert_is_the_scene(pixels(container.read("/tmp/scene.png")))
