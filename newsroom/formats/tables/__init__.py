"""Tables as offices save them and as Excel can open them: CSV, TSV and xlsx."""

from newsroom.formats.tables.reading import read_rows
from newsroom.formats.tables.rows import Row
from newsroom.formats.tables.writing import TABLE_FORMATS, download, table_chunks
from newsroom.formats.unpacking import UnreadableFile

__all__ = ["TABLE_FORMATS", "Row", "UnreadableFile", "download", "read_rows", "table_chunks"]
