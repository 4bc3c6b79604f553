"""A web site that is not the server's."""

import contextlib
import http.server
import threading


class OtherSite(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.cookie = self.headers["Cookie"] or self.server.cookie
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f"<!doctype html>{self.server.page}".encode())

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving(listener):
    with listener:
        threading.Thread(target=listener.serve_forever, args=[0.05]).start()
        try:
            yield listener
        finally:
            listener.shutdown()


@contextlib.contextmanager
def other_site():
    with serving(http.server.ThreadingHTTPServer(("127.0.0.1", 0), OtherSite)) as running:
        running.page = running.cookie = ""
        # To a browser, this is not the same site as 127.0.0.1.
        running.url = f"http://localhost:{running.server_port}"
        yield running
