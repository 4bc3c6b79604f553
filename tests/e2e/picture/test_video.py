"""Turntables and animations as GIF and WebM, read back by Pillow and by Chromium."""

import base64
import io
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageSequence

from access_inputs import store
from batches import finish, results, start
from browser import chromium
from harness import binary_stl, box, data_uri, farframe, pixels, problem
from review_inputs import blocks
from scenes import assert_near, outline

BRICK = binary_stl(box(size=(1, 2, 3)))
PLAY = """
const [source, times, done] = arguments, video = document.createElement('video');
const when = event => new Promise(resolve => video.addEventListener(event, resolve, {once: true}));
// It draws the very frame that it has checked, since the element's may change in between.
const draws = (time, context) => {
  try {
    const frame = new VideoFrame(video), isIt = Math.abs(frame.timestamp / 1e6 - time) < 0.002;
    const {width, height} = context.canvas;
    context.clearRect(0, 0, width, height);
    context.drawImage(frame, 0, 0);
    frame.close();
    return isIt && context.getImageData(0, 0, width, height).data.some(Boolean);
  } catch {
    return false;
  }
};
video.onerror = () => done({error: video.error.message});
video.src = source;
when('loadeddata').then(async () => {
  const canvas = Object.assign(document.createElement('canvas'), {width: video.videoWidth, height: video.videoHeight});
  const pictures = [];
  for (const time of times) {
    video.currentTime = time + 0.005;
    await when('seeked');
    // The frame itself may come a moment later.
    while (!draws(time, canvas.getContext('2d'))) await new Promise(resolve => setTimeout(resolve, 10));
    pictures.push(canvas.toDataURL().split(',')[1]);
  }
  done({duration: video.duration, pictures});
});
"""


def gif_frames(content):
    """Each as it shows, and the seconds of all."""
    frames = [(np.asarray(frame.convert("RGBA")).astype(int), frame.info["duration"])
              for frame in ImageSequence.Iterator(Image.open(io.BytesIO(content)))]
    return [picture for picture, _ in frames], sum(duration for _, duration in frames) / 1000


def play(content, *times):
    """The frames that start at these seconds, and the length."""
    chromium().get("about:blank")
    played = chromium().execute_async_script(PLAY, data_uri(content, "video/webm"), times)
    assert "error" not in played, played
    return [pixels(base64.b64decode(picture)) for picture in played["pictures"]], played["duration"]


def exact_turntable(server, **options):
    archive = zipfile.ZipFile(io.BytesIO(server.render(BRICK, quality=100, **options).content))
    image = Image.open(io.BytesIO(archive.read("turntable.webp")))
    return [np.asarray(frame.convert("RGBA")).astype(int) for frame in ImageSequence.Iterator(image)]


def middle_row(picture, channel):
    """Of what is plainly red, or blue."""
    return np.nonzero(picture[..., channel] > picture[..., 1] + 60)[0].mean()


@pytest.mark.parametrize("background", ["transparent", "#123456"])
def test_a_gif_turns_once_and_leaves_no_trail(server, background):
    options = {"turntable": 7, "width": 81, "height": 60, "background": background}
    reply = server.render(BRICK, format="gif", **options)
    frames, seconds = gif_frames(reply.content)
    assert (reply.headers["Content-Type"], len(frames), seconds) == ("image/gif", 7, 3.6)
    assert Image.open(io.BytesIO(reply.content)).info["loop"] == 0
    for frame, exact in zip(frames, exact_turntable(server, **options)):
        assert ((frame[..., 3] > 0) == (exact[..., 3] >= 128)).all()
        assert np.abs(frame - exact)[exact[..., 3] == 255].mean() < 2.5
        assert background == "transparent" or tuple(frame[0, 0]) == (0x12, 0x34, 0x56, 255)


def test_a_gifs_shades_are_true_on_average_and_what_stands_still_does_not_flicker(server):
    corners = {"positions": [[-9, -9, -3], [9, -9, -3], [9, 9, -3], [-9, 9, -3]], "indices": [0, 1, 2, 0, 2, 3],
               "colors": ["red", "lime", "blue", "white"]}
    scene = {"nodes": [{"mesh": corners, "material": {"type": "unlit"}}, {"model": data_uri(blocks())}],
             "output": {"size": 128}, "camera": {"view": "front"}}
    frames, _ = gif_frames(server.render(scene, format="gif", animation=0).content)
    assert all((frame[80:] == frames[0][80:]).all() for frame in frames)
    error = (frames[0] - server.picture(scene))[80:112, 16:112, :3]
    assert np.abs(error.reshape(4, 8, 12, 8, 3).mean(axis=(1, 3))).mean() < 1.5 < np.abs(error).mean()


@pytest.mark.parametrize("stored", [False, True], ids=["model", "scene"])
def test_an_animation_plays_for_its_length_before_a_camera_that_holds_it_all(server, stored):
    body = {"nodes": [{"model": store(server, blocks())[-64:]}]} if stored else blocks()
    options = {"animation": "rise", "size": 120, "view": "front", "projection": "orthographic", "margin": 0}
    frames, seconds = gif_frames(server.render(body, format="gif", **options).content)
    played, duration = play(server.render(body, format="webm", **options).content, 1, 0, 1.6)
    assert (len(frames), seconds, duration) == (50, 2, 2) and outline(frames[0]) == (0, 80, 120, 120)
    # The picture is 6 units high.
    for pictures in [frames[25], frames[0], frames[40]], played:
        assert_near([middle_row(picture, 2) for picture in pictures], [59.5, 99.5, 35.5], within=1)
        assert_near([middle_row(picture, 0) for picture in pictures], 99.5, within=1)


def test_a_webm_is_white_unless_it_is_asked_to_be_clear(server):
    for asked, background in ({}, "white"), ({"background": "transparent"}, "transparent"):
        options = {"turntable": 6, "width": 81, "height": 60}
        reply = server.render(BRICK, format="webm", **options, **asked)
        played, duration = play(reply.content, 2.4, 0)
        exact = exact_turntable(server, background=background, **options)
        assert (reply.headers["Content-Type"], duration) == ("video/webm", 3.6)
        for picture, wanted in zip(played, (exact[4], exact[0])):
            assert np.abs(picture - wanted)[..., 3].mean() < 1
            assert np.abs(picture - wanted)[wanted[..., 3] == 255].mean() < 3


def test_a_browser_shows_a_webms_colors_as_they_are(server):
    for color in (0x20, 0x40, 0xD0), (0xE0, 0x30, 0x10), (0x10, 0xA0, 0x30), (0x40, 0x40, 0x40):
        reply = server.render({"nodes": [], "background": "#%02x%02x%02x" % color}, format="webm", turntable=2, size=32)
        assert_near(play(reply.content, 1.8)[0][0], (*color, 255), within=3)


@pytest.mark.parametrize("ending", ["gif", "webm"])
def test_every_way_in_gives_the_same_video(server, tmp_path, ending):
    options = {"format": ending, "turntable": 3, "size": 24}
    reply, asset = server.render(BRICK, **options), store(server, BRICK)
    for _ in "drawn", "cached":
        again = server.get(asset + "/render", params=options)
        assert (again.content, again.headers["Content-Type"]) == (reply.content, reply.headers["Content-Type"])
    finish(server, batch := start(server, [asset[-64:]], **options))
    assert results(server, batch)[1] == {f"{asset[-64:]}.{ending}": reply.content}
    assert server.render({"nodes": [{"model": asset[-64:], "up": "auto"}], "output": options}).content == reply.content
    several = zipfile.ZipFile(io.BytesIO(server.render(BRICK, format=ending, turntable=3, sizes="8,24").content))
    assert several.namelist() == [f"8.{ending}", f"24.{ending}"] and several.read(f"24.{ending}") == reply.content
    (model := tmp_path / "brick.stl").write_bytes(BRICK)
    farframe("render", model, "-o", tmp_path / f"one.{ending}", "--turntable=3", "--size", 24)
    farframe("thumbnails", model, "-o", tmp_path / "all", "--format", ending, "--frames", 3, "--size", 24)
    for name in "one", "all/brick.stl":
        assert (tmp_path / f"{name}.{ending}").read_bytes() == reply.content


def test_a_video_that_cannot_be_made_says_why(server):
    for body, options, status, cause in [
        (BRICK, {}, 400, "add turntable"), (BRICK, {"animation": 0}, 400, "animation"),
        ({"nodes": []}, {"animation": 0}, 400, "make a turntable"),
        (blocks(), {"animation": 0, "time": 1}, 400, "time"),
        (blocks(seconds=999), {"animation": 0}, 422, "999 seconds"),
        (BRICK, {"turntable": 180, "size": 2000}, 422, "or a WebM"),
    ]:
        code = "invalid_option" if status == 400 else "limit_exceeded"
        assert cause in problem(server.render(body, format="gif", **options), status, code)["detail"]
