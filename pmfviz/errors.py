"""What can go wrong. `except InputError` catches a limit and a failed solve too."""


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class LimitError(InputError):
    """Sound input that lies past a stated limit."""


class SolveError(InputError):
    """A numerical method broke down on sound input, and has no result to give."""


class Stopped(Exception):
    """`progress` returned False, in a call that has no partial result to give."""


def printable(message: str) -> str:
    """Without control characters, through which a file's text could steer a terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in message)
