"""Lint: each public name's docstring is in numpydoc's form, and names every parameter."""

import dataclasses
import inspect
import sys

from numpydoc.docscrape import NumpyDocString

import pmfviz


def faults(thing, *, needs_example):
    doc = NumpyDocString(inspect.getdoc(thing) or "")
    if not any(doc["Summary"]):
        yield "has no docstring"
        return
    entries = [*doc["Parameters"], *doc["Other Parameters"], *doc["Attributes"]]
    named = {name.strip(" *\\") for entry in entries for name in entry.name.split(",")}
    if dataclasses.is_dataclass(thing):
        wanted = {field.name for field in dataclasses.fields(thing)}
    elif inspect.isroutine(thing):
        signature = inspect.signature(thing)
        wanted = signature.parameters.keys() - {"self"}
        yield from (f"names {name}, which it does not take" for name in sorted(named - wanted))
        if signature.return_annotation not in (None, "None") and not doc["Returns"]:
            yield "has no Returns"
    else:
        wanted = set(thing._get_param_names()) if hasattr(thing, "get_params") else set()
    if unnamed := sorted(name for name in wanted - named if not name.startswith("_")):
        yield f"does not name {', '.join(unnamed)}"
    if needs_example and inspect.isroutine(thing) and not doc["Examples"]:
        yield "has no Examples"


def public_things():
    """Each public function and class, and the methods that the package gave such a class."""
    for name in pmfviz.__all__:
        thing = getattr(pmfviz, name)
        if callable(thing):
            yield name, thing
        for member in vars(thing) if inspect.isclass(thing) else ():
            method = getattr(thing, member, None)
            ours = callable(method) and str(getattr(method, "__module__", "")).startswith("pmfviz")
            if ours and inspect.isroutine(method) and not member.startswith("_"):
                yield f"{name}.{member}", method


if __name__ == "__main__":
    lines = [
        f"{thing.__module__}: {name} {fault}"
        for name, thing in public_things()
        for fault in faults(thing, needs_example="." not in name)
    ]
    sys.exit("\n".join(sorted(lines)) or None)
