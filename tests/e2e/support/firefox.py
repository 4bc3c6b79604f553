"""A page in Firefox, driven by WebDriver BiDi, since Debian 12 has no geckodriver."""

import itertools
import json
import os
import re
import shutil
import subprocess

import numpy as np
import websocket

from browser import Page
from harness import PATIENCE, wait_until

# It looks up no name, and calls nobody of its own accord.
PREFERENCES = {
    "network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1", "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False, "datareporting.healthreport.uploadEnabled": False,
    "app.normandy.enabled": False, "extensions.update.enabled": False, "media.gmp-manager.updateEnabled": False,
    "browser.safebrowsing.malware.enabled": False, "browser.safebrowsing.phishing.enabled": False,
    "dom.push.connection.enabled": False, "browser.newtabpage.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False, "ui.prefersReducedMotion": 1,
}


class FirefoxPage(Page):
    """Has the methods of `Page` that need neither Selenium nor Chromium's DevTools."""

    def __init__(self, url, folder):
        self.url, self.folder = url, folder
        self._numbers, self._errors = itertools.count(1), []

    def __enter__(self):
        profile, log = self.folder / "profile", self.folder / "firefox.log"
        profile.mkdir()
        (profile / "user.js").write_text("".join(f'user_pref("{name}", {json.dumps(value)});\n'
                                                 for name, value in PREFERENCES.items()))
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [shutil.which("firefox-esr") or "firefox", "--headless", "--no-remote", "--profile", profile,
                 "--remote-debugging-port", "0"],
                env={**os.environ, "HOME": str(self.folder), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
                stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            address = wait_until(lambda: re.search(r"listening on (ws://127\.0\.0\.1:\d+)\s", log.read_text()))
            self._socket = websocket.create_connection(f"{address[1]}/session", timeout=PATIENCE, suppress_origin=True,
                                                       http_no_proxy=["127.0.0.1"])
            self._call("session.new", capabilities={})
            self._call("session.subscribe", events=["log.entryAdded"])
            self._context = self._call("browsingContext.getTree")["contexts"][0]["context"]
            self.screen(900, 480)
        except BaseException:
            self._stop()
            raise
        return self

    def __exit__(self, kind, value, traceback):
        self._socket.close()
        self._stop()
        assert self._errors == []

    def _stop(self):
        self._process.terminate()
        try:
            self._process.wait(PATIENCE)
        finally:
            self._process.kill()

    def _call(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv())).get("id") != number:
            if message["params"]["level"] == "error":
                self._errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def _perform(self, kind, actions):
        self._call("input.performActions", context=self._context,
                   actions=[{"type": kind, "id": kind, "actions": actions}])

    def _stroke(self, points):
        moves = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in points]
        self._perform("pointer", [moves[0], {"type": "pointerDown", "button": 0}, *moves[1:],
                                  {"type": "pointerUp", "button": 0}])

    def screen(self, width, height, ratio=1):
        self._call("browsingContext.setViewport", context=self._context, viewport={"width": width, "height": height},
                   devicePixelRatio=ratio)

    def visit(self, address="/"):
        self._call("browsingContext.navigate", context=self._context, wait="complete",
                   url=address if "://" in address else self.url + address)

    def run(self, script, *arguments):
        call = f"(async function() {{ {script} }})(...{json.dumps(arguments)})"
        answer = self._call("script.evaluate", target={"context": self._context}, awaitPromise=True,
                            expression=f"{call}.then((value) => JSON.stringify(value ?? null))")
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def click(self, selector):
        self._stroke([self.centre_of(selector)])

    def drag(self, start, end):
        places = np.linspace(start, end, 4) if tuple(start) != tuple(end) else [start]
        self._stroke([self._in_window(place).values() for place in places])

    def press(self, *keys):
        self._perform("key", [{"type": step, "value": key} for key in "".join(keys) for step in ("keyDown", "keyUp")])
