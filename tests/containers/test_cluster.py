"""docker-compose.cluster.yml, with real containers and real faults. `pytest -s` shows the node-loss figures."""

import io
import json
import re
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import websocket
from PIL import Image

from batches import counts, results, start
from browser import VIEW, Page, same
from engine import docker, run
from harness import PATIENCE, binary_stl, box, problem, wait_until
from library import store
from scenes import SIDE, flat_scene, rectangle, unlit
from stack import Client, Stack

ITEMS = 500
# Large enough that the batch is still running after three of Docker's commands.
SCALE = 24
SIZE = SCALE * SIDE


class Cluster(Stack):
    def start(self, replicas=3):
        self.up("--scale", f"farframe={replicas}")
        Client(self.port).wait_until_ready()
        self.token, link = self.execute("farframe", "farframe", "token").stdout.split()
        self.sign_in = link[link.index("/sign-in"):]
        self.client = self.new_client()
        self.wait_for_replicas(replicas)
        return self

    def new_client(self):
        return Client(self.port, self.token)

    def wait_for_replicas(self, count):
        """Until that many answer through HAProxy. Each must take the one token."""
        def answering():
            replies = [self.client.get("/v1/info") for _ in range(20 * count)]
            return all(reply.ok for reply in replies) and len({replica_of(reply) for reply in replies}) == count

        # HAProxy tries a new replica before it has checked it, and may then leave it for a moment.
        def healthy():
            states = docker("inspect", "--format", "{{.State.Health.Status}}", *self.containers("farframe"))
            return states.split().count("healthy") >= count

        wait_until(lambda: healthy() and answering(), f"{count} replicas to answer")


@pytest.fixture
def cluster():
    with Cluster("docker-compose.cluster.yml", env={"FARFRAME_WORKERS": 1}) as stack:
        try:
            yield stack.start()
        finally:
            # Pytest shows it if the test has failed.
            print(stack.compose("logs", "--no-color", "--tail", 40), file=sys.stderr)


def replica_of(reply):
    return reply.headers["Farframe-Replica"]


def log_of(container):
    return run("docker", "logs", container).stderr


def started_items(container):
    """The assets that its log says it has started to draw for a batch."""
    return re.findall(r"starts on ([0-9a-f]{64})", log_of(container))


def with_the_stream(containers):
    """The one that opened a stream last."""
    def opened(container):
        return re.findall(r"^time=(\S+) .* status=101 ", log_of(container), re.MULTILINE)[-1:]
    return max(containers, key=opened)


def visit(page, address, has_loaded):
    """Chromium drops its requests whenever the machine's interfaces change, as they do when any container starts."""
    def was_dropped():
        return any("ERR_NETWORK_CHANGED" in entry["message"] for entry in page.driver.get_log("browser"))

    page.visit(address)
    wait_until(lambda: page.visit(address) if was_dropped() else has_loaded(), f"{address.partition('#')[0]} to load")


def color_of(number):
    return number % 25 * 10, number // 25 * 10, 200


def test_it_is_confined_and_spreads_assets_as_it_scales(cluster):
    for service in ("haproxy", "farframe", "nats"):
        for container in json.loads(docker("inspect", *cluster.containers(service))):
            host = container["HostConfig"]
            assert docker("exec", container["Id"], "id", "-u") != "0"
            assert host["ReadonlyRootfs"] and host["CapDrop"] == ["ALL"]
            assert "no-new-privileges" in host["SecurityOpt"][0]
            assert bool(host["PortBindings"]) == (service == "haproxy")
    problem(Client(cluster.port).get("/v1/assets"), 401, "unauthorized")

    client = cluster.client
    assets = [store(client, binary_stl(box((1, 1, 1 + number)))) for number in range(40)]

    def homes():
        found = {}
        for asset in assets:
            replies = [client.get(f"/v1/assets/{asset}{rest}") for rest in ("", "/render?size=8", "/render?size=9")]
            assert all(reply.ok for reply in replies)
            [found[asset]] = {replica_of(reply) for reply in replies}
        return found

    before = homes()
    assert len(set(before.values())) > 1
    cluster.start(replicas=4)
    moved = {asset: home for asset, home in homes().items() if home != before[asset]}
    assert len(set(moved.values())) == 1 and not set(moved.values()) & set(before.values())

    def stream_home(asset):
        address = f"ws://127.0.0.1:{cluster.port}/v1/assets/{asset}/stream?size=8"
        peer = websocket.create_connection(address, PATIENCE, http_no_proxy=["*"], header=client.headers)
        with closing(peer):
            assert json.loads(peer.recv())["type"] == "loaded"
            return peer.getheaders()["farframe-replica"]

    # A stream that has not quite closed can push the next one aside.
    wait_until(lambda: all(stream_home(asset) == stream_home(asset) for asset in assets[:10]), "streams to settle")

    # One that is told to stop costs no request.
    with ThreadPoolExecutor(1) as background:
        stopping = background.submit(docker, "stop", cluster.containers("farframe")[0])
        while not stopping.done():
            assert client.get(f"/v1/assets/{assets[0]}").ok
            assets.append(assets.pop(0))
    cluster.wait_for_replicas(3)


def test_a_batch_and_a_viewer_outlast_three_faults(cluster, tmp_path):
    client = cluster.client
    with ThreadPoolExecutor(4) as uploads:
        scenes = [flat_scene(unlit(rectangle(0, 0, 8, 8), "#%02x%02x%02x" % color_of(n))) for n in range(ITEMS)]
        assets = list(uploads.map(lambda scene: store(cluster.new_client(), scene), scenes))

    def ended():
        reply = client.get(batch)
        # A request that the cut-off replica had taken is lost with it.
        return reply.json()["succeeded"] + reply.json()["failed"] if reply.status_code < 500 else 0

    def in_mid_batch(name, after, *command):
        wait_until(lambda: ended() >= after, f"{after} items to end")
        struck = time.time()
        docker(*command)
        # Counted once the fault is in place, so the batch can't have ended before it.
        figures[f"{name}, items ended"] = done = wait_until(ended, "a status")
        assert done < ITEMS, f"the batch ended before: {name}"
        return struck

    figures = {}
    with Page(client.url, tmp_path) as page:
        visit(page, cluster.sign_in, lambda: "sign-in" not in page.driver.current_url)
        visit(page, f"/#asset={store(client, binary_stl(box((1, 2, 3))))}", lambda: page.view("state") == "ready")
        first = page.picture()
        page.drag((0, 0), (60, 20))
        view = page.picture(unlike=first)
        killed = with_the_stream(cluster.containers("farframe"))
        page.run(f"""setInterval(() => {{
                       window.lost ||= {VIEW}.state === 'reconnecting';
                       if (window.lost && {VIEW}.state === 'ready') window.back ||= Date.now();
                     }}, 5)""")

        def blank_the_view():
            """So that only a new frame can match."""
            page.run(f"window.lost = window.back = false; {VIEW}.canvas.width = 1")

        def assert_the_view_returns(name, struck):
            back = page.until(lambda: page.run("return window.back"), "the viewer did not return")
            figures[f"{name}, seconds until the viewer had its final frame"] = round(back / 1000 - struck, 1)
            assert same(page.picture(), view)

        blank_the_view()
        began = time.monotonic()
        batch = start(client, assets, size=SIZE)
        wait_until(lambda: all(map(started_items, cluster.containers("farframe"))), "every replica to draw")
        assert_the_view_returns("kill", in_mid_batch("kill", 50, "kill", killed))

        cut_off = with_the_stream(set(cluster.containers("farframe")) - {killed})
        network = f"{cluster.name}_inner"
        blank_the_view()
        cut_at = in_mid_batch("cut", 125, "network", "disconnect", network, cut_off)
        in_mid_batch("NATS restart", 200, "restart", "--time", 0, *cluster.containers("nats"))
        assert_the_view_returns("cut", cut_at)
        wait_until(lambda: ended() == ITEMS, "the batch to end", patience=600)
        figures["seconds to finish"] = round(time.monotonic() - began, 1)

    assert counts(client, batch) == ("done", ITEMS, ITEMS, 0)
    report, files = results(client, batch)
    assert [item["asset"] for item in report["items"]] == assets and len(files) == ITEMS
    square = tuple(SCALE * edge for edge in (32, 24, 40, 32))
    for number, asset in enumerate(assets):
        picture = Image.open(io.BytesIO(files[f"{asset}.png"]))
        assert picture.getchannel("A").getbbox() == square
        assert picture.crop(square).getcolors() == [((8 * SCALE) ** 2, (*color_of(number), 255))]

    starts = Counter(asset for container in cluster.containers("farframe") for asset in started_items(container))
    assert set(starts) == set(assets)
    figures["items redone"] = starts.total() - ITEMS
    # Each fault may cost the two items that each replica has in hand.
    assert figures["items redone"] <= 3 * 2 * 3
    print(json.dumps(figures, indent=2))

    docker("start", killed)
    docker("network", "connect", "--alias", "farframe", network, cut_off)
    cluster.wait_for_replicas(3)
    assert results(client, batch) == (report, files)
    drawn = {container: len(started_items(container)) for container in (killed, cut_off)}
    start(client, assets, size=SIZE)
    wait_until(lambda: all(len(started_items(container)) > count for container, count in drawn.items()),
               "both replicas to draw again")
