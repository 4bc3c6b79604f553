"""Small scenes whose pictures can be worked out by hand, and the sums for doing so."""

import numpy as np

SIDE = 64
RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
WHITE, CLEAR = (255, 255, 255, 255), (0, 0, 0, 0)


def flat_scene(*nodes, **keys):
    """Seen square on from +Z, one unit to a pixel, with the origin in the middle of the picture."""
    camera = {"projection": "orthographic", "extent": SIDE, "position": [0, 0, 100], "target": [0, 0, 0]}
    return {"output": {"width": SIDE, "height": SIDE}, "camera": camera, "tone_mapping": "none", "nodes": list(nodes),
            **keys}


def pixel_centres():
    """The x and the y that each pixel of a flat scene looks at."""
    steps = np.arange(SIDE) + 0.5 - SIDE / 2
    return np.meshgrid(steps, -steps)


def at(picture, x, y):
    """The pixel of a flat scene that holds this point."""
    return tuple(picture[int(SIDE / 2 - y), int(SIDE / 2 + x)])


def rectangle(left=-32, bottom=-32, right=32, top=32, z=0, **keys):
    return {"positions": [[left, bottom, z], [right, bottom, z], [right, top, z], [left, top, z]],
            "indices": [0, 1, 2, 0, 2, 3], "uvs": [[0, 0], [1, 0], [1, 1], [0, 1]], **keys}


def unlit(mesh, color="white", **material):
    return {"mesh": mesh, "material": {"type": "unlit", "color": color, **material}}


def matte(mesh, color="white", **material):
    """Phong with no highlight is exactly Lambert."""
    return {"mesh": mesh, "material": {"type": "phong", "specular": "black", "color": color, **material}}


def sun(toward, intensity=np.pi, **keys):
    """At an intensity of pi, a white matte surface that faces it is white."""
    return {"type": "directional", "direction": [-float(part) for part in toward], "intensity": intensity, **keys}


def unit(vector):
    return np.asarray(vector) / np.linalg.norm(vector, axis=-1, keepdims=True)


def to_linear(level):
    share = np.asarray(level) / 255
    return np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)


def to_level(light):
    light = np.clip(light, 0, 1)
    return 255 * np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def assert_near(got, expected, within=1.5):
    np.testing.assert_allclose(got, np.broadcast_to(expected, np.shape(got)), atol=within, rtol=0)


def coverage(picture):
    """The area that is drawn, in pixels."""
    return picture[..., 3].sum() / 255


def outline(picture):
    """The left, top, right and bottom edges of what is drawn."""
    rows, columns = np.nonzero(picture[..., 3])
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def project(points, eye, target, fov, width, height):
    """The column and row at which a pinhole camera with +Y up sees each point."""
    ahead = unit(np.subtract(target, eye))
    right = unit(np.cross(ahead, (0, 1, 0)))
    x, y, depth = np.array([right, np.cross(right, ahead), ahead]) @ np.subtract(points, eye).T
    focal = height / 2 / np.tan(np.radians(fov) / 2)
    return width / 2 + focal * x / depth, height / 2 - focal * y / depth
