"""The command line. Only the standard library loads before the arguments are read."""

import argparse
import atexit
import gc
import json
import os
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

import pmfviz
from pmfviz.commands import apply, check, factorize, running, scatter
from pmfviz.errors import InputError, LimitError, SolveError, printable

_COMMANDS = {"check": check, "scatter": scatter, "factorize": factorize, "apply": apply}
_OBJECTS_BETWEEN_SWEEPS = 1_000_000
_EXIT_CODES = """exit codes:
  0  ready; both conditions hold; converged
  1  unsuitable; a condition fails; not converged
  2  an error of any kind
  3  risky; undecided"""


class _UsageError(InputError):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _UsageError(f"{message}. See `{self.prog} --help`.")


_ERROR_KINDS = {_UsageError: "usage", LimitError: "limit", SolveError: "solve"}


def main(arguments: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if arguments is None else arguments
    try:
        options = _parser().parse_args(words)
        if arguments is None and options.command:  # a short process, and all ours
            _spare_the_collector()
        code = _run(options)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        _drop_output()
        return 141
    except InputError as error:
        return _fail(str(error), _ERROR_KINDS.get(type(error), "input"), words)
    except MemoryError:
        return _fail("There is not enough memory. Use a part of the data.", "limit", words)
    except OSError as error:
        return _fail(f"{error}.", "system", words)
    except Exception as error:  # Python's own exit code, 1, would pass for a verdict
        traceback.print_exc()
        return _fail(f"A fault in pmfviz itself: {error!r}.", "internal", words)


def _spare_the_collector() -> None:
    """Sweeping the objects that importing torch makes is a third of a short command's time."""
    gc.set_threshold(_OBJECTS_BETWEEN_SWEEPS)
    atexit.register(gc.freeze)


def _run(options: argparse.Namespace) -> int:
    if options.version:
        print(f"pmfviz {pmfviz.__version__}")
    elif options.command is None:
        from pmfviz.launcher import serve

        serve(options.host, options.port, browser=not options.no_browser)
    else:
        return running.run(_COMMANDS[options.command].run, options)
    return 0


def _fail(message: str, kind: str, words: Sequence[str]) -> int:
    print(f"pmfviz: {printable(message)}", file=sys.stderr)
    try:
        # The arguments may not have parsed. argparse takes any start of a flag for the flag.
        if any(word.startswith("--j") and "--json".startswith(word) for word in words):
            print(json.dumps({"error": message, "kind": kind}))
        sys.stdout.flush()
    except OSError:
        _drop_output()
    return 2


def _drop_output() -> None:
    """Python flushes as it exits, and would meet the same error again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        "pmfviz",
        description="See and use Polytopic Matrix Factorization. With no command, start the app.",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    parser.add_argument("--port", type=int, help="default: the first free one from 8501")
    parser.add_argument("--host", default="localhost", help="0.0.0.0 opens the app to your network")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, command in _COMMANDS.items():
        sub = subparsers.add_parser(
            name,
            help=command.SUMMARY,
            description=command.SUMMARY,
            epilog=parser.epilog,
            formatter_class=parser.formatter_class,
        )
        command.add_arguments(sub)
        sub.add_argument("--json", action="store_true", help="print one JSON object")
    return parser
