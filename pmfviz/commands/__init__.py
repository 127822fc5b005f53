"""One module a command, each with `SUMMARY`, `add_arguments` and `run`.

`pmfviz --help` imports them all, so they import numerical code only inside functions or through
the lazy names of `pmfviz`.
"""
