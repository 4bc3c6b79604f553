"""Secrets for tests, and URLs signed as docs/access.md says, without the program's help."""

import hashlib
import hmac
import time
from urllib.parse import urlencode

from harness import binary_stl, box

TOKEN = "a-token-for-tests-0123456789"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
KEY, OLD_KEY = "a-key-for-tests-0123456789", "an-older-key-for-tests-0123"
SHOP = "https://shop.example"
SCENE = {"nodes": [{"mesh": {"shape": "box"}}]}
MODEL = binary_stl(box(size=(1, 2, 3)))


def signature(key, path, parameters):
    lines = [path, *(f"{name}={value}" for name, value in sorted(parameters.items()))]
    return hmac.new(key.encode(), "\n".join(lines).encode(), hashlib.sha256).hexdigest()


def signed(path, key=KEY, **parameters):
    return f"{path}?{urlencode({**parameters, 'signature': signature(key, path, parameters)})}"


def in_seconds(count):
    return int(time.time()) + count


def store(server, content, **options):
    """The path of a new asset."""
    reply = server.post("/v1/assets", content, headers=BEARER, params=options)
    assert reply.ok, reply.text
    return "/v1/assets/" + reply.json()["id"]
