"""Turns a model on a stream, and saves the last picture: stream_client.py ws://127.0.0.1:8080 ASSET_ID out.png"""

import json
import sys
from pathlib import Path

import websocket  # From the package websocket-client.

server, asset, output = sys.argv[1:]
socket = websocket.create_connection(f"{server}/v1/stream?width=640&height=360")
socket.send(json.dumps({"type": "scene", "seq": 0, "scene": {"nodes": [{"model": asset, "up": "auto"}]}}))
seq = 0
while message := socket.recv():
    if isinstance(message, str):
        if (reply := json.loads(message))["type"] == "error":
            sys.exit(reply["detail"])
        continue
    end = 4 + int.from_bytes(message[:4], "little")
    frame, image = json.loads(message[4:end]), message[end:]
    socket.send(json.dumps({"type": "ack", "frame": frame["frame"]}))
    print(frame["seq"], frame["format"], frame["width"], frame["height"], len(image))
    if seq < 18:
        seq += 1
        socket.send(json.dumps({"type": "camera", "seq": seq, "camera": {"azimuth": 10 * seq}}))
    elif frame["final"] and frame["seq"] == seq:
        Path(output).write_bytes(image)
        socket.close()
        break
