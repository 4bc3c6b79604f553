"""The binary messages of a stream, for the benchmarks and the tests."""

import json
from typing import Any


def split_frame(message: bytes) -> tuple[dict[str, Any], bytes]:
    """A frame's header and its image."""
    end = 4 + int.from_bytes(message[:4], "little")
    return json.loads(message[4:end]), message[end:]


def ack_of(header: dict[str, Any]) -> str:
    return json.dumps({"type": "ack", "frame": header["frame"]})
