"""The converter's process: every way in, its sandbox, its failures, and what is kept of its work."""

import fcntl
import gzip
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

import batches
from bench.models.step import Step, fixtures
from cad_files import RED, cart, step_part
from harness import BINARY, PATIENCE, Server, data_uri, farframe, pixels, problem, wait_until, warnings, zipped
from library import CUBE, store, write
from stream_peer import Stream
from workers import IS_SANITIZED, has_ended


def converters(server):
    return [child for child in server.workers() if child.name() == "farframe-cad"]


def stopped_converter(server):
    server.picture(cart(), size=16)
    (converter,) = converters(server)
    converter.suspend()
    wait_until(lambda: converter.status() == psutil.STATUS_STOPPED)
    return converter


def holds_a_workers_copy(server, model):
    for path in Path(f"/proc/{server.pid}/fd").iterdir():
        with suppress(OSError):
            if "memfd" in str(path.readlink()):
                with path.open("rb") as file:
                    if fcntl.fcntl(file, fcntl.F_GET_SEALS) & fcntl.F_SEAL_WRITE and file.read() == model:
                        return True
    return False


def linked_files():
    """An assembly whose parts lie in other files, and the same in one file."""
    def block(step):
        return step.paint(step.box((4, 4, 4)), RED)

    def pair(step, part):
        whole = step.product("pair")
        step.place(whole, part)
        step.place(whole, part, (6, 0, 2))
        return step.file()

    linked, whole = Step(), Step()
    files = {"pair.step": pair(linked, linked.product("block", file="C:\\\\work\\\\Block.stpZ")),
             "block.stpz": gzip.compress(step_part(block))}
    return files, pair(whole, whole.product("block", block(whole)))


def test_every_way_in_gives_the_same_picture(tmp_path):
    model = cart()
    write(tmp_path, {"in/cart.step": model})
    with Server("--workers", 1) as server:
        wanted, asset = server.picture(model, size=64), store(server, model)
        batch = batches.start(server, [asset], size=64)
        assert batches.finish(server, batch) == ("done", 1, 1, 0)
        with Stream(server, size=64) as stream:
            stream.load({"nodes": [{"model": asset}]})
            streamed = stream.final()
        in_scene = server.picture({"nodes": [{"model": asset}]}, size=64)
        got = [server.get(f"/v1/assets/{asset}/render?size=64"), *batches.results(server, batch)[1].values(),
               server.post("/v1/render?size=64", files={"file": ("cart.step", model)}),
               farframe("render", "-", "-o", "-", "--size", 64, stdin=model).stdout]
        scenes = [{"nodes": [{"model": data_uri(model)}]},
                  zipped({"scene.json": {"nodes": [{"model": "cart.step"}]}, "cart.step": model})]
        assert all(np.array_equal(picture, in_scene)
                   for picture in [streamed, *(server.picture(one, size=64) for one in scenes)])
    farframe("thumbnails", "in", "-o", "out", "--size", 64, cwd=tmp_path)
    assert all(np.array_equal(pixels(source), wanted) for source in [*got, tmp_path / "out/cart.step.png"])
    assert 0.2 < (wanted[..., 3] > 0).mean() < 0.8 and 0.2 < (in_scene[..., 3] > 0).mean() < 0.8


def test_an_assembly_finds_its_parts_beside_it(tmp_path):
    files, whole = linked_files()
    write(tmp_path, files)
    with Server("--workers", 1) as server:
        wanted = server.picture(whole, size=64)
        reply = server.render(zipped(files), size=64)
        assert np.array_equal(pixels(reply), wanted) and not warnings(reply)
        assert "Block.stpZ" in problem(server.render(files["pair.step"]), 422, "empty_model")["detail"]
        farframe("thumbnails", "pair.step", "-o", "out", "--size", 64, "--server", server.url, cwd=tmp_path)
    assert np.array_equal(pixels(tmp_path / "out/pair.step.png"), wanted)
    assert np.array_equal(pixels(farframe("render", tmp_path / "pair.step", "-o", "-", "--size", 64).stdout), wanted)


def test_only_a_cad_file_starts_the_converter_which_is_confined_and_stays():
    with Server("--workers", 1) as server:
        server.picture(CUBE)
        assert not converters(server)
        server.picture(cart())
        (converter,) = converters(server)
        server.picture(step_part(lambda step: step.sphere(1)))
        assert converters(server) == [converter]
        loaders = [pid for pid in [server.pid, *(child.pid for child in server.workers())]
                   if "libTKernel" in Path(f"/proc/{pid}/maps").read_text()]
        status = dict(line.split(":\t") for line in Path(f"/proc/{converter.pid}/status").read_text().splitlines())
        assert loaders == [converter.pid] and (status["NoNewPrivs"], int(status["CapEff"], 16)) == ("1", 0)
        own = dict(line.split(":\t") for line in Path(f"/proc/{server.pid}/status").read_text().splitlines())
        assert int(status["Seccomp_filters"]) > int(own["Seccomp_filters"])
    wait_until(lambda: has_ended(converter))


def test_a_crash_costs_one_request():
    with Server("--workers", 1) as server, ThreadPoolExecutor(1) as other:
        converter = stopped_converter(server)
        model = fixtures(1)
        reply = other.submit(server.render, model)
        wait_until(lambda: holds_a_workers_copy(server, model))
        converter.kill()
        assert "CAD converter was ended by signal 9" in problem(reply.result(), 500, "render_failed")["detail"]
        assert server.render(cart()).status_code == 200


def test_a_hang_costs_one_request():
    with Server("--workers", 1, "--timeout", 4) as server:
        converter = stopped_converter(server)
        problem(server.render(cart()), 504, "timeout")
        wait_until(lambda: has_ended(converter))
        assert server.render(cart(), size=16).status_code == 200


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer's own memory is over the limit")
def test_the_converters_memory_counts():
    numbers = b"#999999=NUMBERS((" + b"1," * 12_000_000 + b"1));\nENDSEC;\nEND"
    with Server("--workers", 1, "--max-memory", "150MB") as server:
        problem(server.render(cart().replace(b"ENDSEC;\nEND", numbers)), 422, "limit_exceeded")
        assert server.render(cart(), size=16).status_code == 200


def test_a_stored_file_is_converted_once(tmp_path):
    def kept():
        return [path for path in (tmp_path / "pictures").rglob("*") if path.is_file()]

    with Server("--workers", 1, data_dir=tmp_path) as server:
        asset = store(server, fixtures(1))
        wanted = server.picture(fixtures(1), size=64)
    (meshes,) = kept()
    with Server("--workers", 1, data_dir=tmp_path) as server:
        assert np.array_equal(pixels(server.get(f"/v1/assets/{asset}/render?size=64")), wanted)
        assert server.get(f"/v1/assets/{asset}/parts").json()["shells"] == 8
        with Stream(server) as stream:
            stream.load({"nodes": [{"model": asset}]})
        assert not converters(server)
    farframe("verify", "--data-dir", tmp_path)
    meshes.write_bytes(meshes.read_bytes()[:-100])
    assert meshes.name.encode() in farframe("verify", "--data-dir", tmp_path, status=1).stdout
    with Server("--workers", 1, data_dir=tmp_path) as server:
        assert server.get(f"/v1/assets/{asset}/render?size=32").status_code == 200 and converters(server)
        assert server.request("DELETE", f"/v1/assets/{asset}").status_code == 204
    assert not kept()


def test_without_the_module_the_error_says_what_to_install(tmp_path):
    (tmp_path / "bin").mkdir()
    alone = shutil.copy(BINARY, tmp_path / "bin")
    done = subprocess.run([alone, "render", "-", "-o", "-"], input=cart(), capture_output=True, timeout=PATIENCE)
    assert done.returncode == 1 and b"install the package farframe-cad" in done.stderr
