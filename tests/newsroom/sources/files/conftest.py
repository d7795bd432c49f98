import pytest

from newsroom.sources.files import read_posts


@pytest.fixture
def read(tmp_path):
    """Reads bytes or a string from a file whose name gives nothing away."""

    def read_content(content, **options):
        path = tmp_path / "posts"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_posts(path, **options))

    return read_content
