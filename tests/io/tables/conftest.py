import pytest

import pmfviz as pv
from pmfviz.io.files import File


@pytest.fixture(scope="session")
def read():
    """`read_table` for a file's text or bytes."""

    def read(content, name="table.csv", **options):
        content = content.encode() if isinstance(content, str) else content
        return pv.read_table(File(name, content), **options)

    return read
