import io

import pytest

from newsroom.db import chunks
from newsroom.sources.models import Upload

pytestmark = pytest.mark.both_setups


@pytest.mark.parametrize("content", [b"", bytes(range(20)), bytes(range(21))])
def test_a_stored_file_reads_back_from_any_position(content, editor, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 7)
    rows = Upload.objects.create(size=0, user=editor).pieces
    assert chunks.write_chunks(rows, io.BytesIO(content)) == len(content)
    assert chunks.open_chunks(rows).seek(0, io.SEEK_END) == len(content)
    for position in range(23):
        file = chunks.open_chunks(rows)
        file.seek(position)
        assert file.read() == content[position:]
