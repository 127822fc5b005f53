"""The command line. Only the standard library loads before the arguments are read."""

import argparse
import os
import sys
from collections.abc import Sequence

import pmfviz
from pmfviz.commands import check, factorize, running, scatter
from pmfviz.errors import InputError, printable

_EXIT_CODES = """exit codes:
  0  ready; both conditions hold; converged
  1  unsuitable; a condition fails; not converged
  2  bad input or usage
  3  risky; undecided"""
_COMMANDS = {"check": check, "scatter": scatter, "factorize": factorize}


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if options.version:
        print(f"pmfviz {pmfviz.__version__}")
        return 0
    try:
        if options.command is None:
            from pmfviz.launcher import serve

            serve(options.host, options.port, browser=not options.no_browser)
            return 0
        return running.run(_COMMANDS[options.command].run, options)
    except InputError as error:
        if getattr(options, "json", False):
            import json

            print(json.dumps({"error": str(error)}))
        print(f"pmfviz: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`; the last flush must not meet it again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _parser() -> argparse.ArgumentParser:
    style = {"epilog": _EXIT_CODES, "formatter_class": argparse.RawDescriptionHelpFormatter}
    parser = argparse.ArgumentParser(
        "pmfviz",
        description="See and use Polytopic Matrix Factorization. With no command, start the app.",
        **style,  # type: ignore[arg-type]
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    parser.add_argument("--port", type=int, help="default: the first free one from 8501")
    parser.add_argument("--host", default="localhost", help="0.0.0.0 opens the app to your network")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, command in _COMMANDS.items():
        sub = subparsers.add_parser(
            name, help=command.SUMMARY, description=command.SUMMARY, **style
        )  # type: ignore[arg-type]
        command.add_arguments(sub)
        sub.add_argument("--json", action="store_true", help="print one JSON object")
    return parser
