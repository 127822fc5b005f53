"""Start the app and drive it in a browser; for the browser tests and the page benchmarks."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from urllib.request import urlopen

from playwright.sync_api import expect

_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",  # or an emulated graphics card would draw the page, five times as slowly
    "--disable-quic",
    "--disable-sync",
    "--enable-unsafe-swiftshader",  # WebGL without a graphics card
    "--use-angle=swiftshader",
]


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    """Chromium, or the Firefox whose path is in FIREFOX."""
    if firefox := os.environ.get("FIREFOX"):
        # Without a display, Firefox has no WebGL.
        options = {"executable_path": firefox, "headless": "DISPLAY" not in os.environ}
        prefs = {"webgl.force-enabled": True}
        return playwright.firefox.launch(channel="moz-firefox", firefox_user_prefs=prefs, **options)
    return playwright.chromium.launch(executable_path=find_chromium(), args=_FLAGS)


@contextmanager
def serving(command, folder, **environment):
    """Run `command`, whose last word is the option for the port. Gives the address and process."""
    with socket.create_server(("localhost", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"http://localhost:{port}"
    options = {"cwd": folder, "env": os.environ | environment, "stdout": subprocess.DEVNULL}
    with subprocess.Popen([*map(str, command), str(port)], **options) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, "the server stopped"
                try:
                    urlopen(f"{address}/_stcore/health", timeout=5).close()
                    break
                except OSError:
                    time.sleep(0.1)
            yield address, process
        finally:
            process.kill()


class Visitor:
    def __init__(self, page, address):
        self.page, self.address = page, address

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        self.page.get_by_test_id("stElementContainer").nth(2).wait_for(state="attached")
        self.settle()

    def settle(self):
        """Wait until the page has been idle for a moment."""
        for _ in range(2):
            self.page.wait_for_timeout(200)
            self.page.locator("[data-test-script-state=notRunning]").wait_for()
        expect(self.page.get_by_test_id("stException")).to_have_count(0)

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible(timeout=60_000)

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label, exact=True)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def type(self, label, value):
        field = self.page.get_by_label(label, exact=True).last
        field.fill(str(value))
        field.blur()
        self.settle()

    def press(self, label, role="button"):
        self.page.get_by_role(role, name=label, exact=True).first.click()
        self.settle()

    def upload(self, *paths):
        self.page.locator("input[type=file]").last.set_input_files(paths)
        self.settle()

    def plots(self, count):
        """The traces' types and lengths by name, for each of the first `count` plots."""
        self.page.wait_for_function(
            "n => [...document.querySelectorAll('.pmf-plot')].filter(p => p._fullData).length >= n",
            arg=count,
        )
        script = """plots => plots.map(plot => Object.fromEntries(
            plot._fullData.map(trace => [trace.name, [trace.type, trace.x?.length]])))"""
        return self.page.locator(".pmf-plot").evaluate_all(script)[:count]

    def spot(self, x, y, plot=0):
        """Where on the screen a point of a 2-D plot is."""
        self.plots(plot + 1)
        script = """(plot, [x, y]) => {
            const box = plot.getBoundingClientRect(), { xaxis, yaxis } = plot._fullLayout;
            return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
        }"""
        return self.page.locator(".pmf-plot").nth(plot).evaluate(script, [x, y])

    def handle(self, what, index):
        """Where on the screen a point that can be dragged is, in 2-D or 3-D."""
        script = """([what, index]) => {
            const rows = [...window.pmfviz?.rows.values() ?? []];
            const row = rows.find(row => row.content.live?.handles[what]);
            if (!row || row.drawing || row.gesturing) return null;
            const box = row.cells[0].element.getBoundingClientRect();
            const [x, y] = row.editor.locate(what, index).pixel;
            return [box.x + x, box.y + y];
        }"""
        return self.page.wait_for_function(script, arg=[what, index]).json_value()

    def thumb(self, label):
        """Where on the screen a slider's thumb is."""
        holder = self.page.get_by_test_id("stSlider").filter(has_text=label)
        box = holder.locator("input").locator("../..").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    @contextmanager
    def holding(self, start, end):
        """Drag, and keep the button down for the block, which begins once the figure follows."""
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=5)
        self.page.locator(".pmf-painting").first.wait_for()
        yield
        self.page.mouse.up()
        expect(self.page.locator(".pmf-painting")).to_have_count(0, timeout=60_000)
        self.settle()

    def drag(self, start, end):
        with self.holding(start, end):
            pass
