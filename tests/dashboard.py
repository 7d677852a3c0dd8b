"""A real server and a real browser, for the browser tests and the dashboard benchmark."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np

PATIENCE_MS = int(os.environ.get("SPOOFMAP_PATIENCE_MS", 90_000))
_FLAGS = ["--disable-background-networking", "--disable-component-update", "--autoplay-policy=no-user-gesture-required"]
_FAKE_MICROPHONE = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]

# Where each point of the map is on the screen, from the scene's own matrices, and whether that is within the picture.
_PROJECTED = """async (plot) => {
  while (+plot.dataset.busy) await plot.queue;
  const scene = plot._fullLayout.scene._scene, box = scene.container.getBoundingClientRect();
  scene.glplot.redraw();
  const {model, view, projection} = scene.glplot.cameraParams;
  const times = (m, v) => [0, 1, 2, 3].map((i) => v.reduce((sum, value, j) => sum + m[4 * j + i] * value, 0));
  const traces = plot._fullData.filter((t) => t.customdata);
  return Object.fromEntries(traces.flatMap((t) => Array.from(t.customdata, (row, k) => {
    const point = [...['x', 'y', 'z'].map((axis, i) => t[axis][k] * scene.dataScale[i]), 1];
    const [x, y, z, w] = times(projection, times(view, times(model, point)));
    const inside = [x, y, z].every((value) => Math.abs(value) < w);
    return [row, [box.left + (1 + x / w) / 2 * box.width, box.top + (1 - y / w) / 2 * box.height, inside]];
  })));
}"""
_POINTS = """(plot) => Object.fromEntries(plot._fullData.filter((t) => t.customdata).flatMap((t) =>
  Array.from(t.customdata, (row, k) => [row, [t.x[k], t.y[k], ...(t.z ? [t.z[k]] : [])]])))"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(*arguments, command=(sys.executable, "-m", "spoofmap.core.cli"), **environment):
    port = free_port()
    with listening([*command, "serve", *arguments, "--port", port, "--no-browser"], port, **environment) as server:
        yield server


@contextmanager
def listening(words, port, **environment):
    """Yields the address and the process, as soon as the server answers."""
    process = subprocess.Popen(list(map(str, words)), env=os.environ | environment)
    address = f"http://127.0.0.1:{port}"
    try:
        for _ in range(1200):
            assert process.poll() is None, "the server stopped"
            try:
                urllib.request.urlopen(f"{address}/_stcore/health").close()
                break
            except OSError:
                time.sleep(0.05)
        yield address, process
    finally:
        process.kill()
        process.wait()


def launch(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS + _FAKE_MICROPHONE)


def framing(plot):
    """The share of a map's points that are in frame, and how much of the picture's width or height they span."""
    places, box = np.array(list(plot.evaluate(_PROJECTED).values()), float), plot.bounding_box()
    return places[:, 2].mean(), (np.ptp(places[:, :2], axis=0) / (box["width"], box["height"])).max()


class Visitor:
    """One tab with a session of its own."""

    def __init__(self, browser, address, *, size=(1366, 768), scheme="light"):
        self.address = address
        self.context = browser.new_context(viewport={"width": size[0], "height": size[1]}, color_scheme=scheme)
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.foreign_requests, self.script_errors = [], []
        self.page.on("request", self._note_request)
        self.page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        self.sidebar = self.page.get_by_test_id("stSidebar")
        self.main = self.page.get_by_test_id("stMain")

    def _note_request(self, request):
        url = urlsplit(request.url)
        if url.scheme.startswith(("http", "ws")) and url.netloc != urlsplit(self.address).netloc:
            self.foreign_requests.append(request.url)

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        self.sidebar.locator(".sm-note, .sm-notice").first.wait_for()
        return self.settle()

    def settle(self):
        """Wait until the script has finished and every chart is drawn."""
        self.page.wait_for_timeout(150)
        self.page.wait_for_function(
            """() => document.querySelector('[data-testid=stApp]').dataset.testScriptState === 'notRunning'
              && [...document.querySelectorAll('[class*=st-key-chart-]')].every(
                   (place) => place.querySelector('.sm-chart')?.dataset.busy === '0')"""
        )
        assert not self.page.get_by_test_id("stException").count(), self.main.inner_text()
        return self

    def chart(self, name="map"):
        return self.page.locator(f'.sm-chart[data-name="{name}"][data-draws]')

    def points(self, name="map"):
        return {int(row): place for row, place in self.chart(name).evaluate(_POINTS).items()}

    def headline(self):
        return self.main.locator(".sm-headline .value").first.inner_text()

    def press(self, text, within=None):
        (within or self.page).locator("button").get_by_text(text, exact=True).first.click()
        return self.settle()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def go(self, name, section=None):
        """To another page, by the navigation bar."""
        if section:
            self.page.get_by_test_id("stHeader").get_by_text(section, exact=True).first.click()
        self.page.get_by_role("menuitem" if section else "link", name=name, exact=True).click()
        path = "/" if name == "Explore" else f"/{name.lower()}"
        # The sidebar writes the address once the new page has begun.
        self.page.wait_for_url(lambda url: urlsplit(url).path == path and "preset=" in url)
        return self.settle()

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).first.click()
        return download.value.path().read_bytes()

    def upload(self, *files):
        """Each file is a name and its bytes."""
        given = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files]
        self.main.locator("input[type=file]").first.set_input_files(given)

    def hover_point(self, row):
        """Rest the pointer on a point, and return the row that is under it: another may lie in front."""
        x, y, _ = self.chart().evaluate(_PROJECTED)[str(row)]
        self.page.mouse.move(x - 1, y)
        self.page.mouse.move(x, y)
        self.page.wait_for_function("() => /^-?\\d+$/.test(document.querySelector('.sm-chart').dataset.hover)")
        self.page.wait_for_timeout(300)
        return int(self.chart().get_attribute("data-hover"))

    def click(self):
        self.page.mouse.down()
        self.page.mouse.up()
