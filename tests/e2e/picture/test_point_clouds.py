"""Point clouds in model files show their shape at any density."""

import numpy as np
import pytest


def ball_of_points(count):
    heights = np.linspace(-1, 1, count)
    turns = np.arange(count) * np.pi * (3 - 5**0.5)
    radii = np.sqrt(1 - heights**2)
    points = np.stack([radii * np.cos(turns), heights, radii * np.sin(turns)], axis=1)
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n"
    return (header + "".join(f"property float {axis}\n" for axis in "xyz") + "end_header\n").encode() + \
        points.astype("<f4").tobytes()


@pytest.mark.parametrize("count", [30_000, 400_000])
def test_a_bare_cloud_closes_up_and_darkens_toward_its_outline(server, count):
    picture = server.picture(ball_of_points(count), size=256)
    radius = np.hypot(*np.mgrid[-127.5:128, -127.5:128]) / (0.9 * 128)
    assert (picture[radius < 0.95, 3] == 255).all()
    assert not picture[radius > 1.05, 3].any()
    brightness = picture[..., :3].mean(axis=-1)
    assert brightness[radius < 0.3].mean() > 1.15 * brightness[(radius > 0.85) & (radius < 0.95)].mean()
