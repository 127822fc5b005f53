"""Thirty visitors on loopback change their scenes for 40 seconds, while one runs a long check.

Each speaks Streamlit's own protocol, so that no browser competes with the server.
"""

import asyncio
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs

import numpy as np
from memory import resident
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from pmfviz.io.scenes import Scene

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
from driving import serving  # noqa: E402

SECONDS = 40
PAUSE = 3.0  # between one visitor's changes, on average


async def rerun(socket, state, seed=None):
    """Run the page, with a new seed if one is given. `state` keeps the link and the widget."""
    request = BackMsg()
    request.rerun_script.query_string = state["query"]
    if seed is not None:
        request.rerun_script.widget_states.widgets.add(id=state["widget"], double_value=seed)
    await socket.send(request.SerializeToString())
    while not (reply := ForwardMsg.FromString(await socket.recv())).HasField("script_finished"):
        element = reply.delta.new_element
        assert not element.HasField("exception"), element.exception.message
        if element.number_input.label == "Seed":
            state["widget"] = element.number_input.id
        if reply.HasField("page_info_changed"):
            state["query"] = reply.page_info_changed.query_string


async def visit(address, scene, seconds, pause):
    """The time that each change took."""
    rng, times = np.random.default_rng(scene.n), []
    url = address.replace("http", "ws") + "/_stcore/stream"
    async with connect(url, max_size=None, proxy=None, subprotocols=["streamlit"]) as socket:
        state = {"query": f"scene={scene.to_link()}"}
        await rerun(socket, state)
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            await asyncio.sleep(rng.uniform(0, 2 * pause))
            seed, start = int(rng.integers(1, 10**6)), time.perf_counter()
            await rerun(socket, state, seed)
            times.append(time.perf_counter() - start)
            shown = Scene.from_link(parse_qs(state["query"])["scene"][0])
            assert (shown.n, shown.seed) == (scene.n, seed), "state crossed between visitors"
    return times


async def main(address, process):
    alone = await visit(address, Scene(dim=3, sampler="uniform", n=10_000), 4, 0.02)
    print(f"Alone, r = 3, N = 10,000: a change takes {1e3 * np.median(alone):.0f} ms")
    long_job = visit(address, Scene(dim=16, sampler="inflated", inflation=5.0, n=3000), 1, 0)
    others = [
        visit(address, Scene(dim=2 + k % 2, n=200 + 100 * k), SECONDS, PAUSE) for k in range(29)
    ]
    before = resident(process.pid)
    times = np.concatenate((await asyncio.gather(long_job, *others))[1:])
    median, slow = np.quantile(times, [0.5, 0.95])
    print(f"{len(times)} changes: median {median:.2f} s, 95th percentile {slow:.2f} s")
    print(f"Memory {before >> 20} MB before, {resident(process.pid, 'VmHWM') >> 20} MB at most")


if __name__ == "__main__":
    with serving([sys.executable, "-m", "pmfviz", "--no-browser", "--port"], ROOT) as server:
        asyncio.run(main(*server))
