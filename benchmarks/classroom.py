"""25 visitors change their scenes, alone and beside five with the heaviest work that is allowed.

Then: how soon each Stop and a closed tab end a job.
"""

import asyncio
import io
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from protocol import Client, finished, under_way, visiting

from pmfviz.io.scenes import MAX_CELLS, MAX_DIM, MAX_SAMPLES, Scene

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
from driving import serving  # noqa: E402

CLASS = [Scene(dim=2 + k % 2, n=200 + 100 * k) for k in range(25)]
PAUSE = 3.0  # seconds between one visitor's changes, on average
SECONDS_ALONE, SECONDS_BESIDE = 12, 50
UPLOAD_BYTES = 199 << 20

DIAMOND = " + ".join(f"|s{index}|" for index in range(1, 15)) + " <= 1"
HEAVY_SCENES = [
    Scene("inequalities", text=DIAMOND, sampler="inflated", n=MAX_CELLS // 14),
    Scene(dim=MAX_DIM, sampler="inflated", inflation=5.0, n=MAX_CELLS // MAX_DIM),
    Scene(dim=3, sampler="inflated", n=MAX_SAMPLES),
]
COMPARED = Scene(dim=MAX_DIM, sampler="uniform", n=MAX_CELLS // MAX_DIM)
ENDLESS = Scene(dim=MAX_DIM, sampler="inflated", inflation=5.0, n=3000)


async def student(address, scene, seconds):
    """The time that each change took."""
    rng, times = np.random.default_rng(scene.n), []
    async with visiting(address, scene) as client:
        await client.run()
        end = time.perf_counter() + seconds
        while time.perf_counter() + (pause := rng.uniform(0, 2 * PAUSE)) < end:
            await asyncio.sleep(pause)
            seed, start = int(rng.integers(1, 10**6)), time.perf_counter()
            await client.run("Seed", double_value=seed)
            times.append(time.perf_counter() - start)
            assert (client.scene.n, client.scene.seed) == (scene.n, seed), "state crossed over"
        assert not client.errors, client.errors
    return times


async def explorer(address, scene):
    """Like the other heavy visitors, starts anew whenever the work is done."""
    async with visiting(address, scene) as client:
        await client.run()
        while not client.errors:
            await client.run("Seed", double_value=client.scene.seed + 1)
    raise AssertionError(client.errors)


async def comparer(address):
    async with visiting(address, COMPARED) as client:
        await client.ask()
        await client.until(lambda reply: "Seed" in client.widgets)
        client.page = "compare"
        await client.run()
        await client.run("Mixtures M", double_value=80)
        while not client.errors:
            await client.run("Run", trigger_value=True)
            await client.run("Mixing seed", double_value=int(time.time()) % 10**6)
    raise AssertionError(client.errors)


async def uploader(address, content):
    while True:
        async with visiting(address, Scene()) as client:
            client.page = "check_data"
            await client.ask()
            await client.until(lambda reply: "upload" in client.widgets)
            await client.upload("largest.npy", content)
            await client.run()
            assert not client.errors, client.errors


def largest_table():
    rng, file = np.random.default_rng(0), io.BytesIO()
    amounts = rng.dirichlet(np.full(6, 0.3), UPLOAD_BYTES // 800)
    np.save(file, amounts @ rng.random((6, 100)) + rng.normal(0, 0.01, (len(amounts), 100)))
    return file.getvalue()


def megabytes(processes):
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total >> 20


async def lesson(title, address, server, seconds, heavy=()):
    heavy = [asyncio.create_task(each) for each in heavy]
    students = asyncio.gather(*(student(address, scene, seconds) for scene in CLASS))
    peak = np.zeros(2, dtype=int)
    while not students.done():
        peak = np.maximum(peak, [megabytes([server]), megabytes(server.children())])
        await asyncio.sleep(0.5)
    for task in heavy:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
    times = np.concatenate(await students)
    figures = " | ".join(f"{each:.2f} s" for each in np.quantile(times, [0.5, 0.95, 1]))
    print(f"| {title} | {len(times)} | {figures} | {peak[0]:,} MB | {peak[1]:,} MB |", flush=True)


async def until_none(server, *states):
    def found():
        with suppress(psutil.NoSuchProcess):
            return any(worker.status() in states for worker in server.children())
        return True

    while found():
        await asyncio.sleep(0.02)


async def ending(address, server, how):
    busy, paused = psutil.STATUS_RUNNING, psutil.STATUS_STOPPED
    await until_none(server, busy, paused)
    async with visiting(address, ENDLESS) as client:
        await client.ask()
        await client.until(under_way)
        await client.until(lambda reply: "Stop" in client.widgets)
        start = time.perf_counter()
        if how == "Stop":
            await client.run("Stop", trigger_value=True)
        elif how == "The header's Stop":
            await client.press_headers_stop()
            await client.until(finished)
        else:
            await client.socket.close()
        await until_none(server, busy)
        halted = time.perf_counter() - start
        await until_none(server, busy, paused)
    print(f"| {how} | {halted:.2f} s | {time.perf_counter() - start:.2f} s |", flush=True)


async def main(address, process):
    server = psutil.Process(process.pid)
    print("| 25 visitors | Changes | Median | 95th percentile | Slowest | Server | Workers |")
    print("|---|---|---|---|---|---|---|")
    await lesson("Alone", address, server, SECONDS_ALONE)
    heavy = [explorer(address, scene) for scene in HEAVY_SCENES]
    heavy += [comparer(address), uploader(address, largest_table())]
    await lesson("Beside five heavy ones", address, server, SECONDS_BESIDE, heavy)
    print(f"\nThe work that was waited for: {'; '.join(sorted(Client.bars))}.")
    print("\n| Ended by | Page and processor are free after | The job is gone after |")
    print("|---|---|---|")
    for how in ("Stop", "The header's Stop", "A closed tab"):
        await ending(address, server, how)


if __name__ == "__main__":
    with serving([sys.executable, "-m", "pmfviz", "--no-browser", "--port"], ROOT) as server:
        asyncio.run(main(*server))
