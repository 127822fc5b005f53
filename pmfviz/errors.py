"""The one exception that bad input raises."""


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


def printable(message: str) -> str:
    """Without control characters, through which a file's text could steer a terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in message)
