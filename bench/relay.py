"""A slow link, for the benchmarks and the tests."""

import queue
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def _carry(source: socket.socket, target: socket.socket, bits_a_second: float, latency: float) -> None:
    """Its queue has no bound, so a sender that outruns the link sees its delay grow."""
    def deliver() -> None:
        with suppress(OSError):
            while item := packets.get():
                due, packet = item
                time.sleep(max(0.0, due - time.perf_counter()))
                target.sendall(packet)
            target.shutdown(socket.SHUT_WR)

    packets: queue.SimpleQueue[tuple[float, bytes] | None] = queue.SimpleQueue()
    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    threading.Thread(target=deliver, daemon=True).start()
    free = 0.0
    with suppress(OSError):
        while packet := source.recv(4096):
            free = max(free, time.perf_counter()) + 8 * len(packet) / bits_a_second
            packets.put((free + latency, packet))
    packets.put(None)


@contextmanager
def relay(port: int, bits_a_second: float, round_trip: float) -> Iterator[int]:
    """A port that carries one connection to `port`. `round_trip` is in seconds."""
    def connect() -> None:
        near = listener.accept()[0]
        for ends in ((near, far), (far, near)):
            threading.Thread(target=_carry, args=(*ends, bits_a_second, round_trip / 2), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(("127.0.0.1", port)) as far:
        threading.Thread(target=connect, daemon=True).start()
        yield listener.getsockname()[1]
