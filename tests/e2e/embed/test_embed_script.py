"""What a page's script can do with the element."""

import json

import numpy as np
import pytest

from browser import RED, mask, same, two_boxes, unlit
from shop import FRONT, HEIGHT, WIDTH, centroid, is_blue, is_red

SPOT = [0.9, 0.4, 0.3]
LENS = {"fx": 300, "fy": 300, "cx": 200, "cy": 180}


def scene_of_a_spot(camera):
    ball = {"mesh": {"shape": "sphere"}, "material": unlit("#ff0000"), "translation": SPOT, "scale": 0.2}
    return json.dumps(two_boxes(nodes=[ball], camera=camera)).encode()


@pytest.mark.parametrize("camera", [
    {"azimuth": 40, "elevation": -25, "target": [0, 0, 0], "distance": 9, "zoom": 1.5, "margin": [0, 0.3, 0.1, 0]},
    {"projection": "orthographic", "extent": 4, "azimuth": 200, "elevation": 90, "target": [0, 0, 0], "distance": 9},
    {"position": [1, 2, 6], "target": [0, 0, 0], "up": [1, 1, 0], "fov": 50},
    {"position": [0, 0, 5], "intrinsics": {**LENS, "fx": 400}},
], ids=["shifted", "orthographic", "rolled", "calibrated"])
def test_a_point_projects_to_where_it_is_drawn_and_its_ray_leads_back(shop, camera):
    shop.show(shop.link(scene_of_a_spot(camera)), ratio=1.5)
    seen = centroid(mask(shop.go_live(), RED)) / 1.5
    assert shop.view(f"project({SPOT})")[:2] == pytest.approx(seen, abs=0.3)
    ray = shop.view(f"ray({seen.tolist()})")
    assert np.linalg.norm(np.cross(np.subtract(SPOT, ray["origin"]), ray["direction"])) < 0.01


def test_the_projection_is_that_of_the_frame_on_screen(shop):
    shop.show(shop.link(scene_of_a_spot({**FRONT, "target": [0, 0, 0], "distance": 6}), adaptive="false"))
    shop.go_live()
    reds = shop.script(f"""const reds = [], start = view.camera, context = view.canvas.getContext('2d');
        view.addEventListener('camerachange', () => {{
            const [x, y] = view.project({SPOT});
            reds.push(context.getImageData(x, y, 1, 1).data[0]);
        }});
        for (let step = 1; reds.length < 8; ++step) {{
            view.camera = {{...start, azimuth: step * 47}};
            await new Promise((resolve) => setTimeout(resolve, 4));
        }}
        return reds""")
    assert min(reds) > 200


def test_dragging_a_calibrated_camera_keeps_its_lens(shop):
    shop.show(shop.link(scene_of_a_spot({"position": [0, 0, 5], "intrinsics": LENS})))
    start = shop.go_live()
    shop.drag((0, 0), (40, 0))
    turned = shop.picture(unlike=start)
    shop.drag((40, 0), (0, 0))
    back = mask(shop.picture(unlike=turned), RED)
    assert centroid(back) == pytest.approx(centroid(mask(start, RED)), abs=0.2)
    assert back.sum() == pytest.approx(mask(start, RED).sum(), rel=0.03)


def test_a_camera_that_is_set_before_the_element_exists_is_its_first_view(shop):
    early = "<script>document.querySelector('farframe-view').camera = {azimuth: 120, elevation: 5}</script>"
    shop.show(shop.link(), children=early, state="ready")
    assert same(shop.picture(), shop.drawn(azimuth=120, elevation=5))


def test_options_merge_and_a_refused_one_is_taken_back(shop):
    shop.show(shop.link(**FRONT, allow="review"))
    start = shop.go_live()
    shop.script("for (let i = 0; i <= 500; ++i) view.setOptions({hide: [1], color: i % 2 ? 'red' : null})")
    hidden = shop.picture(unlike=start)
    assert not is_red(hidden).any() and same(is_blue(hidden), is_blue(start)), "the camera stays"
    assert shop.script("view.setOptions({hide: [2], explode: 'far'}); return (await next('problem')).detail.code"
                       ) == "invalid_option"
    assert shop.view("options") == {"hide": [1], "color": None} and same(shop.picture(), hidden)
    shop.view("options = {}")
    assert same(shop.picture(unlike=hidden), start)


def test_a_guest_picks_snaps_and_fits_a_part_in_a_capped_picture(shop):
    shop.show(shop.link(**FRONT, allow="review", size=240))
    start = shop.go_live()
    face = shop.script("return view.pick(view.project([-2, 0.5, 1]))")
    assert face["part_name"] == "left" and face["position"] == pytest.approx([-2, 0.5, 1], abs=0.05)
    corner = shop.script("return view.pick(view.project([2.9, 0.9, 1]), {snap: true})")
    assert corner["snapped"] == "corner" and corner["position"] == pytest.approx([3, 1, 1])
    shop.view("fitTo([2])")
    blue = is_blue(shop.picture(unlike=start))
    assert centroid(blue) == pytest.approx([120, 80], abs=1)
    assert 0.5 < blue.any(axis=1).mean() < 0.9


def test_a_tool_takes_the_drags_and_clicks_that_it_wants(shop):
    shop.show(shop.link(**FRONT))
    start = shop.go_live()
    assert shop.view("pick([1, 1])") is None, "this link allows no review"
    shop.script(f"""window.seen = {{}};
        const grip = {{move: (pixel) => seen.moved = pixel, end: () => seen.ended = true}};
        view.tool = {{grab: ([x]) => x < {WIDTH / 2} ? grip : null, click: (pixel) => seen.clicked = pixel}}""")
    shop.drag((-100, 0), (50, 20))
    shop.drag((10, -10), (10, -10))
    assert shop.run("return seen") == {"moved": [WIDTH / 2 + 50, HEIGHT / 2 + 20], "ended": True,
                                       "clicked": [WIDTH / 2 + 10, HEIGHT / 2 - 10]}
    assert shop.view("camera.azimuth") == 0
    shop.drag((100, 0), (20, 0))
    shop.picture(unlike=start)
    assert shop.view("camera.azimuth") == pytest.approx(50)
