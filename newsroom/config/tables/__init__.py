"""Tables as offices save them and as Excel can open them: CSV, TSV and xlsx."""

from newsroom.config.tables.reading import read_rows
from newsroom.config.tables.rows import Row
from newsroom.config.tables.writing import TABLE_FORMATS, download, table_chunks
from newsroom.config.unpacking import UnreadableFile

__all__ = ["TABLE_FORMATS", "Row", "UnreadableFile", "download", "read_rows", "table_chunks"]
