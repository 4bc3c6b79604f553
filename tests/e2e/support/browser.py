"""What the viewer's tests share: one real Chromium, and ways to look at its canvas."""

import atexit
import base64
import functools
import json
import shutil

import numpy as np
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from harness import PATIENCE, pixels, to_bytes

RED, GREEN, BLUE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)
FRONT = {"azimuth": 0, "elevation": 0, "target": [0, 0, 0], "distance": 12}
VIEW = "document.querySelector('farframe-view')"


def unlit(color):
    return {"type": "unlit", "color": color}


def two_boxes(**changes):
    """A red box left of a green one, whose pixels are easy to find."""
    return {"background": "#000000", "camera": FRONT, "nodes": [
        {"name": "left", "mesh": {"shape": "box"}, "material": unlit("#ff0000"), "translation": [-1, 0, 0]},
        {"name": "right", "mesh": {"shape": "box"}, "material": unlit("#00ff00"), "translation": [1, 0, 0]},
    ], **changes}


def mask(picture, color):
    return (picture[..., :3] == color).all(axis=-1)


def area(picture, color):
    return int(mask(picture, color).sum())


def middle(picture, color):
    """Of the pixels of a colour, as (right, down) from the picture's centre."""
    rows, columns = np.nonzero(mask(picture, color))
    assert len(rows), f"nothing is {color}"
    return np.array([columns.mean() + 0.5 - picture.shape[1] / 2, rows.mean() + 0.5 - picture.shape[0] / 2])


def same(a, b):
    return a.shape == b.shape and bool((a == b).all())


@functools.cache
def chromium():
    options = webdriver.ChromeOptions()
    # Chromium's own sandbox won't start for root. It only ever opens the tests' own server.
    for flag in ("--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-proxy-server",
                 "--disable-background-networking", "--window-size=1400,1000"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    atexit.register(driver.quit)
    return driver


class Page:
    def __init__(self, url, folder):
        self.driver, self.url, self.folder = chromium(), url, folder
        self.screen(900, 480)
        self.prefer()

    def __enter__(self):
        return self

    def __exit__(self, kind, value, traceback):
        self.driver.get("about:blank")
        # Uncaught errors and breaches of the content security policy. A refused request is neither.
        assert [entry["message"] for entry in self.driver.get_log("browser") if entry["source"] != "network"] == []

    def devtools(self, command, **parameters):
        return self.driver.execute_cdp_cmd(command, parameters)

    def screen(self, width, height, ratio=1):
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=ratio,
                      mobile=False)

    def prefer(self, scheme="light", motion="reduce"):
        """Less motion means no inertia, so that a drag ends where it is let go."""
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme},
                                                              {"name": "prefers-reduced-motion", "value": motion}])

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def until(self, condition, what=""):
        return WebDriverWait(None, PATIENCE / 2, poll_frequency=0.03).until(lambda _: condition(), what)

    def visit(self, address="/"):
        self.driver.get("about:blank")
        self.driver.get(address if "://" in address else self.url + address)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def shows(self, selector):
        return self.run("return document.querySelector(arguments[0])?.checkVisibility() ?? false", selector)

    def text(self, selector):
        """Waits for the element to be shown."""
        self.until(lambda: self.shows(selector), f"{selector} is not shown")
        return self.run("return document.querySelector(arguments[0]).innerText", selector)

    def click(self, selector):
        self.until(lambda: self.shows(selector), f"{selector} is not shown")
        self.find(selector).click()

    def centre_of(self, selector):
        """In the window, once the element is shown."""
        self.text(selector)
        box = self.run("return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector)
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def choose(self, selector, value):
        Select(self.find(selector)).select_by_value(value)

    def type(self, selector, text):
        """Replaces a field's text in one go, as a paste does."""
        self.run("arguments[0].focus(); arguments[0].select()", self.find(selector))
        self.devtools("Input.insertText", text=str(text))

    def view(self, member):
        return self.run(f"return {VIEW}.{member}")

    def wait_for_state(self, state):
        self.until(lambda: self.view("state") == state, f"the view never became {state}")

    def canvas(self, selector=None):
        canvas = f"document.querySelector({json.dumps(selector)})" if selector else f"{VIEW}.canvas"
        return pixels(base64.b64decode(self.run(f"return {canvas}.toDataURL()").partition(",")[2]))

    def picture(self, unlike=None):
        """The canvas, once it holds a final frame that is not `unlike`."""
        def settled():
            picture = self.canvas() if self.view("state") == "ready" else None
            if picture is None or self.view("state") != "ready" or unlike is not None and same(picture, unlike):
                return None
            return [picture]
        return self.until(settled, "no new final picture came")[0]

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(to_bytes(content))
        return path

    def drop(self, *paths):
        """Drags files or folders in from outside the browser."""
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            self.devtools("Input.dispatchDragEvent", type=step, x=200, y=200, data=data)

    def open(self, scene):
        """Opens a scene by its link, and returns its picture."""
        view = json.dumps({"edits": [{"op": "replace", "path": "", "value": scene}]}).encode()
        self.visit(f"/#scene=test&view={base64.urlsafe_b64encode(view).decode().rstrip('=')}")
        return self.picture()

    def _in_window(self, place):
        box = self.view("getBoundingClientRect().toJSON()")
        return {"x": box["x"] + box["width"] / 2 + place[0], "y": box["y"] + box["height"] / 2 + place[1]}

    def mouse(self, kind, place, **details):
        """A place is (right, down) from the picture's centre."""
        self.devtools("Input.dispatchMouseEvent", type=kind, **self._in_window(place), **details)

    def drag(self, start, end, button="left", **details):
        self.mouse("mousePressed", start, button=button, clickCount=1, **details)
        for place in np.linspace(start, end, 4)[1:] if tuple(start) != tuple(end) else []:
            self.mouse("mouseMoved", place, button=button, **details)
        self.mouse("mouseReleased", end, button=button, clickCount=1, **details)

    def touch(self, *fingers):
        """Each finger is a start and an end."""
        for step, places in enumerate(zip(*(np.linspace(*finger, 4) for finger in fingers))):
            points = [{"id": number, **self._in_window(place)} for number, place in enumerate(places)]
            self.devtools("Input.dispatchTouchEvent", type="touchMove" if step else "touchStart", touchPoints=points)
        self.devtools("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def press(self, *keys, holding=None):
        actions = ActionChains(self.driver)
        if holding:
            actions.key_down(holding)
        actions.send_keys(*keys)
        if holding:
            actions.key_up(holding)
        actions.perform()


def copied(page, button):
    page.devtools("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
    page.click("#export-tab")
    page.click(button)
    assert "copied" in page.text(".notice.done")
    return page.run("return navigator.clipboard.readText()")
