"""A page on another site, with the element in it."""

import html

import numpy as np

from access_inputs import BEARER, signed, store
from browser import VIEW, Page
from harness import pixels
from review_inputs import blocks

FRONT = {"azimuth": 0, "elevation": 0}
WIDTH, HEIGHT = 480, 320
DEGREES_A_PIXEL = 200 / HEIGHT


def is_red(picture):
    return picture[..., 0] > 2 * picture[..., 2].astype(int) + 20


def is_blue(picture):
    return picture[..., 2] > 2 * picture[..., 0].astype(int) + 20


def centroid(mask):
    rows, columns = np.nonzero(mask)
    return np.array([columns.mean(), rows.mean()]) + 0.5


class Shop(Page):
    """Its folder is what the site serves."""

    def __init__(self, site, server):
        super().__init__(site.url, site.folder)
        self.server = server

    def link(self, model=None, ending="/stream", **options):
        return self.server.url + signed(store(self.server, model or blocks()) + ending, **options)

    def show(self, src, attributes="", children="", before="", ratio=1, state="still"):
        """The element is WIDTH by HEIGHT, at the top of a white page that is long enough to scroll."""
        self.write("index.html", f"""<!doctype html><style>body {{ margin: 0; height: 9000px }}</style>{before}
            <script type="module" src="{self.server.url}/farframe-view.js"></script>
            <farframe-view style="width: {WIDTH}px" src="{html.escape(src)}" {attributes}>{children}</farframe-view>""")
        self.screen(600, 400, ratio)
        self.visit()
        if state:
            self.wait_for_state(state)

    def go_live(self):
        self.view("wake()")
        return self.picture()

    def drawn(self, model=None, **options):
        """What the element should show, by another way into the server."""
        usual = {"width": WIDTH, "height": HEIGHT, "fit": "orbit", "background": "fff"}
        return pixels(self.server.render(model or blocks(), BEARER, **{**usual, **options}))

    def script(self, body):
        """Runs an async function's body, which has the element as `view`, and `next(name)` to await its events."""
        return self.run(f"""const view = {VIEW};
            const next = (name) => new Promise((resolve) => view.addEventListener(name, resolve, {{once: true}}));
            return (async () => {{ {body} }})()""")

    def after_frames(self, count=10):
        """Lets the browser run, to show that something does not happen."""
        self.script(f"for (let i = 0; i < {count}; ++i) await new Promise(requestAnimationFrame)")

    def button(self, name):
        return self.view(f"shadowRoot.querySelector('[part~={name}]')")
