"""A proxy that serves Farframe under a prefix, beside pages of its own."""

import contextlib
import select
import socket
import socketserver

PREFIX = "/models/farframe"
POLICY = (b"Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
          b"connect-src 'self'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'\r\n")


class Relay(socketserver.StreamRequestHandler):
    rbufsize = 0
    disable_nagle_algorithm = True

    def handle(self):
        line, headers = self.rfile.readline(), b"".join(iter(self.read_header, b""))
        if not line:
            return
        path = line.split()[1].decode()
        self.server.paths.append(path)
        page = self.server.pages.get(path.partition("?")[0])
        if page is not None:
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n" + POLICY + b"\r\n")
            self.wfile.write(page.encode())
        elif path.startswith(PREFIX + "/") and self.server.upstream:
            # One request to a connection, so that each has its prefix removed.
            headers = headers.replace(b"Connection: keep-alive", b"Connection: close")
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.server.upstream)) as far:
                far.sendall(line.replace(PREFIX.encode(), b"", 1) + headers + b"\r\n")
                self.pump(far)

    def read_header(self):
        line = self.rfile.readline()
        return line if line.strip() else b""

    def pump(self, far):
        added = b"\r\n" + POLICY
        while True:
            source = select.select([far, self.connection], [], [])[0][0]
            data = source.recv(65536)
            if not data:
                return
            if source is far and added:
                upgrades = data.startswith(b"HTTP/1.1 101")
                data, added = data.replace(b"\r\n", added + (b"" if upgrades else b"Connection: close\r\n"), 1), b""
            (self.connection if source is far else far).sendall(data)


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), Relay)
        self.upstream, self.pages, self.paths = upstream, {}, []

    def streams(self):
        return sum("/v1/stream" in path for path in self.paths)
