"""How often a figure follows a gesture, beside the browser's frame rate; then 30 drag at once."""

import asyncio
import json
import re
import sys
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from protocol import finished, visiting
from websockets.asyncio.client import connect

from pmfviz.io.scenes import Scene

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
from driving import Visitor, launch, serving  # noqa: E402

SECONDS = 3
CLASS, CLASS_SECONDS, SCREEN_RATE = 30, 8, 60


def explore(**fields):
    return f"?scene={Scene(**fields).to_link()}"


# Where to go, and the kind of handle or the slider's label.
GESTURES = {
    "Explore: a sample of 100": (explore(), "sample"),
    "Explore: a sample of 10,000": (explore(n=10_000), "sample"),
    "Explore: a corner": (explore(), "grip"),
    "Explore: a sample of 100 in 3-D": (explore(dim=3), "sample"),
    "Learn 1: the slider": ("learn", "Angle"),
    "Learn 6: the slider": ("learn?step=6.+SS.ii%3A+no+stray+contacts", "t"),
    "Unmix: a handle": ("unmix", "handle"),
    "Unmix: a slider": ("unmix", "Turn"),
    "Check data: a corner": ("check_data", "corner"),
}
HANDLES = ("sample", "grip", "handle", "corner")

# The pointer circles, one step for each of the browser's frames, as a real one is reported.
CIRCLE = """async ([x, y, radius, seconds]) => {
    const target = document.elementFromPoint(x, y);
    const frame = () => new Promise(requestAnimationFrame);
    const updates = () => [...document.querySelectorAll(".pmf-row")]
        .reduce((sum, row) => sum + Number(row.dataset.frames ?? 0), 0);
    const [before, start] = [updates(), await frame()];
    let [frames, elapsed] = [0, 0];
    for (; elapsed < seconds; frames++) {
        // Across at a steady speed, so that a slider reaches a new value at every step.
        const across = Math.abs((frames / 10 + 1) % 4 - 2) - 1;
        const at = { clientX: x + radius * across, clientY: y + 25 * Math.sin(frames / 7) };
        const pointer = { bubbles: true, pointerId: 1, pointerType: "mouse", buttons: 1, ...at };
        target.dispatchEvent(new PointerEvent("pointermove", pointer));
        elapsed = (await frame() - start) / 1000;
    }
    return [(updates() - before) / elapsed, frames / elapsed];
}"""
IDLE = """async () => {
    const frame = () => new Promise(requestAnimationFrame), start = await frame();
    for (let count = 1; ; count++) {
        const elapsed = await frame() - start;
        if (elapsed > 500) return 1000 * count / elapsed;
    }
}"""


def rates(browser, address, path, what):
    """Updates a second, and the browser's frames a second during the gesture and at rest."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        visitor = Visitor(context.new_page(), address)
        visitor.open(path)
        visitor.plots(1)
        visitor.settle()
        x, y = visitor.handle(what, 0) if what in HANDLES else visitor.thumb(what)
        idle, middle, radius = visitor.page.evaluate(IDLE), x - 20, 40
        if what not in HANDLES:
            # Past its ends a slider has no new value to show.
            track = visitor.page.get_by_test_id("stSlider").filter(has_text=what).bounding_box()
            middle, radius = track["x"] + track["width"] / 2, 0.4 * track["width"]
        with visitor.holding((x, y), (x - 20, y)):
            return [*visitor.page.evaluate(CIRCLE, [middle, y, radius, SECONDS]), idle]


async def student(address, seed, ready):
    """Drags in a session of its own, asking as a browser does. Gives each answer's delay."""
    async with visiting(address, Scene(seed=seed)) as client:
        await client.ask()
        offer = re.compile(rb'"token": "([\w-]+)"')
        reply = await client.until(lambda reply: offer.search(reply.SerializeToString()))
        token, delays = offer.search(reply.SerializeToString())[1].decode(), []
        await client.until(finished)
        url = address.replace("http", "ws") + "/_pmfviz/gestures"
        async with connect(url, proxy=None, compression=None) as socket:
            await ready.wait()
            end = time.perf_counter() + CLASS_SECONDS
            while (start := time.perf_counter()) < end:
                at = [np.cos(start + seed), np.sin(start + seed)]
                move = {"action": "move", "what": "sample", "index": 0, "at": at, "reach": 0.03}
                message = {"token": token, "key": "domains-explore", "kind": "drag"}
                await socket.send(json.dumps(message | {"content": move}))
                assert "Margin" in await socket.recv()
                delays.append(time.perf_counter() - start)
                await asyncio.sleep(1 / SCREEN_RATE - delays[-1])
        return delays


async def drag_together(address, count):
    ready = asyncio.Barrier(count)
    delays = await asyncio.gather(*(student(address, seed, ready) for seed in range(count)))
    each = [len(some) / CLASS_SECONDS for some in delays]
    late = 1000 * np.percentile(np.concatenate(delays), 95)
    print(
        f"| {count} | {np.median(each):.0f} | {min(each):.0f} | {sum(each):.0f} | {late:.0f} ms |"
    )


def main():
    run = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"]
    with serving([*run, "--server.port"], ROOT) as (address, _):
        print("| Gesture | Updates a second | Browser's frames a second | At rest |")
        print("|---|---|---|---|")
        with sync_playwright() as playwright, launch(playwright) as browser:
            for title, gesture in GESTURES.items():
                found = rates(browser, address, *gesture)
                print(f"| {title} | " + " | ".join(f"{rate:.0f}" for rate in found) + " |")
        print("\n| People dragging | Updates a second, each | Slowest | In all | 95th percentile |")
        print("|---|---|---|---|---|")
        for count in (5, CLASS):
            asyncio.run(drag_together(address, count))


if __name__ == "__main__":
    main()
