"""Resident memory, as Linux reports it."""

import ctypes
import re
from pathlib import Path


def resident(process="self", field="VmRSS"):
    status = Path(f"/proc/{process}/status").read_text()
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", status)[1])


def peak_growth(function, *arguments):
    # Hand freed memory back and reset the peak, so that earlier work hides nothing.
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = resident()
    function(*arguments)
    return resident(field="VmHWM") - before
