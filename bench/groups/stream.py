"""Live viewing at 1280 × 720, measured at the client."""

import io
import json
import statistics
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from PIL import Image

from bench import vp9
from bench.camera import Camera, fit
from bench.case import Bench, Case
from bench.groups import formats, stream_city, stream_peers, textured, untextured
from bench.groups.cameras import _camera_json
from bench.groups.stream_client import WIDTH, Client, Frame, delay, frame_time
from bench.measure import FARFRAME, Contender, Failure, Result, Sample, Stopwatch, race, verdict
from bench.memory import peak_above_idle, wait_until_idle
from bench.models import glb, scenes, toolpath
from bench.models.shapes import cad, organic, split_rims
from bench.peers.peer import placed_points, read_parts
from bench.relay import relay
from bench.server import Server, serve

SECONDS = 4  # Of each flight.


def _organic(triangles: int) -> Path:
    return untextured.model("glb", glb.plain, organic, triangles)


def _cad(triangles: int) -> Path:
    return untextured.model("glb", lambda mesh: glb.plain(split_rims(mesh)), cad, triangles)


@contextmanager
def _viewing(bench: Bench, path: Path, adaptive: bool = True,
             **scene: object) -> Iterator[tuple[Server, str, Client]]:
    """A new server, the file's id there, and a stream of it whose levels of detail are built."""
    with serve(bench.binary) as server:
        asset = json.loads(server.post("/v1/assets", path).picture)["id"]
        with closing(Client(server.port, asset, adaptive, False, **scene)) as client:
            client.latest(final=True)
            wait_until_idle(server.pid)
            yield server, asset, client


def _turn(client: Client, cameras: list[Camera]) -> Sample:
    frames = []
    for camera in cameras:
        client.send("camera", camera=_camera_json(camera))
        frames.append(client.latest())
    client.latest(final=True)  # Or it would be drawn in a peer's time.
    return Sample(statistics.mean(frame.delay for frame in frames), stream_peers.cut_out(frames[-1].image),
                  {"render": statistics.mean(frame.header["render_ms"] for frame in frames)})


def race_frames(bench: Bench, name: str, path: Path, body: Path, cameras: list[Camera], target: float) -> Result:
    """A moving frame from each camera in turn. The peers open `path`, and Farframe is sent `body`."""
    with _viewing(bench, body, adaptive=False) as (_, _, client):
        contenders: dict[str, Contender] = {FARFRAME: partial(_turn, client, cameras)}
        contenders |= {who: partial(peer.run, stream_peers.frames, path, cameras) for who, peer in bench.peers.items()}
        return race(name, contenders, bench.rounds, target)


def _camera_change(model: Callable[[], Path], target: float, bench: Bench, name: str) -> Result:
    path = model()
    points = placed_points(read_parts(path))
    return race_frames(bench, name, path, path, [fit(points, azimuth) for azimuth in range(0, 360, 45)], target)


def _toolpath(bench: Bench, name: str) -> Result:
    cameras = [fit(toolpath.vase(500_000), azimuth) for azimuth in range(0, 360, 45)]
    with _viewing(bench, toolpath.model(5_000_000), adaptive=False) as (_, _, client):
        return race(name, {FARFRAME: partial(_turn, client, cameras)}, bench.rounds)


def _flight_result(name: str, frames: list[Frame], columns: dict[str, str], picture: bytes = b"") -> Result:
    usual = sorted(frames, key=lambda frame: int(frame.header["width"]))[len(frames) // 2]
    sample = Sample(frame_time(frames), picture or usual.image,
                    {"render": statistics.median(frame.header["render_ms"] for frame in frames)})
    return Result(name, medians={FARFRAME: sample}, columns={
        "Frames a second": f"{1000 / sample.milliseconds:.1f}",
        "Median frame": f"{usual.header['width']} × {usual.header['height']}", **columns})


def _city(size: int, way: Callable[[int, float], dict[str, object]], bench: Bench, name: str) -> Result:
    flights = []
    for triangles in (1_000_000, size):
        with _viewing(bench, stream_city.model(triangles)) as (_, _, client):
            flights.append(client.fly(partial(way, triangles), SECONDS))
    small, large = map(frame_time, flights)
    width = statistics.median_high(frame.header["width"] for frame in flights[0])
    return _flight_result(name, flights[1], {
        "Notes": f"{large / small:.2f}× the frame time of one million, whose median frame is {width} wide",
        **verdict("30 a second", large <= 1000 / 30)})


def _first_frame(bench: Bench, name: str) -> Result:
    def connect() -> Sample:
        stopwatch = Stopwatch()
        with closing(Client(server.port, asset, camera=_camera_json(camera))) as client:
            frame = client.latest()
            return Sample(stopwatch.milliseconds(), stream_peers.cut_out(frame.image))

    path = _organic(100_000)
    camera = fit(placed_points(read_parts(path)))
    with _viewing(bench, path) as (server, asset, _):
        contenders: dict[str, Contender] = {FARFRAME: connect}
        contenders |= {who: partial(stream_peers.cold_start, who, path, camera) for who in bench.peers}
        return race(name, contenders, bench.rounds, 10)


def _further_streams(bench: Bench, name: str) -> Result:
    def open_streams() -> None:
        for _ in range(count):
            frames.append(streams.enter_context(closing(Client(server.port, asset))).latest(final=True))

    count, frames = 10, list[Frame]()
    with _viewing(bench, _organic(1_000_000)) as (server, asset, _), ExitStack() as streams:
        each = peak_above_idle(server.pid, open_streams) / count / 1e6
    return Result(name, medians={FARFRAME: Sample(delay(frames), frames[-1].image)}, columns={
        "Notes": f"{each:.1f} MB each, at the peak; the time is to the final frame", **verdict("20 MB", each < 20)})


def _slow_link(bench: Bench, name: str) -> Result:
    with _viewing(bench, _organic(100_000)) as (server, asset, _), relay(server.port, 5e6, 0.1) as port, \
            closing(Client(port, asset)) as client:
        client.latest(final=True)
        frames = client.fly(lambda seconds: {"azimuth": 40 * seconds}, 2 * SECONDS)
    early, late = delay(frames[:len(frames) // 4]), delay(frames[-(len(frames) // 4):])
    return _flight_result(name, frames, {
        "Notes": f"delay {early:.0f} ms in the first quarter, {late:.0f} ms in the last",
        **verdict("15 a second and steady", frame_time(frames) <= 1000 / 15 and late <= 1.2 * early)})


def _video_link(model: Callable[[], Path], bench: Bench, name: str) -> Result:
    with _viewing(bench, model()) as (server, asset, _), relay(server.port, 2e6, 0.1) as port, \
            closing(Client(port, asset, video=True)) as client:
        client.latest(final=True)
        frames = client.fly(lambda seconds: {"azimuth": 40 * seconds}, 2 * SECONDS)
    if not client.video:
        raise Failure("no draft came as video")
    Image.fromarray(vp9.decode(client.video)).save(last := io.BytesIO(), "PNG")
    early, late = delay(frames[:len(frames) // 4]), delay(frames[-(len(frames) // 4):])
    size = statistics.mean(len(frame.image) for frame in frames) / 1000
    is_whole = statistics.median_low(frame.header["width"] for frame in frames) == WIDTH
    return _flight_result(name, frames, {
        "Notes": f"delay {early:.0f} ms in the first quarter, {late:.0f} ms in the last; {size:.1f} kB a frame",
        **verdict("30 a second at full size, under 200 ms",
                  frame_time(frames) <= 1000 / 30 and is_whole and max(early, late) < 200)}, last.getvalue())


def _patch(bench: Bench, name: str) -> Result:
    def delay_after(kind: str, **fields: object) -> Frame:
        client.send(kind, **fields)
        return client.latest()

    def move_one_node(step: int) -> Frame:
        return delay_after("patch", patch=[{"op": "add", "path": "/nodes/0/children/77/scale", "value": 1 + step / 99}])

    with _viewing(bench, _organic(5_000), adaptive=False) as (server, _, client):
        delay_after("scene", scene=json.loads(scenes.scattered_shapes(nodes=10_000, materials=4)))
        client.latest(final=True)
        wait_until_idle(server.pid)
        patched = [move_one_node(step) for step in range(2 * bench.rounds)]
        turned = [delay_after("camera", camera={"azimuth": 30 + step / 99}) for step in range(2 * bench.rounds)]
    return Result(name, medians={FARFRAME: Sample(delay(patched), patched[-1].image)},
                  columns={"Notes": f"a camera change takes {delay(turned):.1f} ms"})


def _beside_a_batch(bench: Bench, name: str) -> Result:
    def turn(seconds: float) -> dict[str, object]:
        return {"azimuth": 40 * seconds}

    with _viewing(bench, _organic(100_000), adaptive=False) as (server, _, client):
        alone = client.fly(turn, SECONDS)
        models = [_cad(100_000), _organic(1_000_000), formats.many_part_glb(500), textured.model(5_000, 256, "PNG")]
        assets = [json.loads(server.post("/v1/assets", path).picture)["id"] for path in models]
        order = json.dumps({"assets": assets, "options": {"turntable": 180}}).encode()
        batch = "/v1/batches/" + json.loads(server.request("POST", "/v1/batches", order, status=202).picture)["id"]
        frames = client.fly(turn, SECONDS)
        if json.loads(server.request("GET", batch).picture)["state"] != "running":
            raise Failure("the batch ended before the flight did")
    return _flight_result(name, frames, {
        "Notes": f"a delay of {delay(frames):.1f} ms, against {delay(alone):.1f} ms with no batch"})


def _case(name: str, run: Callable[[Bench, str], Result]) -> Case:
    def guarded(bench: Bench, name: str) -> Result:
        try:
            return run(bench, name)
        except Failure as failure:
            return Result(name, failures={FARFRAME: str(failure)})
    return Case(name, guarded)


CASES = [
    _case("Camera change, 5,000", partial(_camera_change, partial(_organic, 5_000), 4)),
    _case("Camera change, 100,000", partial(_camera_change, partial(_organic, 100_000), 4)),
    _case("Camera change, cad, 100,000", partial(_camera_change, partial(_cad, 100_000), 4)),
    _case("Camera change, 500 parts", partial(_camera_change, partial(formats.many_part_glb, 500), 6)),
    _case("Camera change, five 2048 px textures",
          partial(_camera_change, partial(textured.model, 20_000, 2048, "JPEG"), 4)),
    _case("Camera change, 1,000,000", partial(_camera_change, partial(_organic, 1_000_000), 10)),
    _case("Camera change, 10 million points", partial(_camera_change, partial(formats.cloud, 10_000_000), 30)),
    _case("Camera change, 5 million lines", _toolpath),
    *(_case(f"City of {millions} million, {view}", partial(_city, millions * 1_000_000, way)) for millions in (10, 100)
      for view, way in (("from above", stream_city.from_above), ("from the street", stream_city.from_the_street))),
    _case("A patch to one of 10,000 nodes", _patch),
    _case("While a batch runs", _beside_a_batch),
    _case("Connect to first frame", _first_frame),
    _case("Each further stream", _further_streams),
    _case("5 Mbit/s, 100 ms round trip", _slow_link),
    _case("VP9, 2 Mbit/s, 100 ms round trip", partial(_video_link, partial(_organic, 100_000))),
    _case("VP9, 2 Mbit/s, 100 ms round trip, five 2048 px textures",
          partial(_video_link, partial(textured.model, 20_000, 2048, "JPEG"))),
]
