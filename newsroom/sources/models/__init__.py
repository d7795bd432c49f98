from newsroom.sources.models.source import Source, SourceKind, SourceProblem, SourceState
from newsroom.sources.models.upload import Upload, UploadPiece, UploadRemark
from newsroom.sources.models.x import XCheck, XRule, XUsage

__all__ = [
    "Source",
    "SourceKind",
    "SourceProblem",
    "SourceState",
    "Upload",
    "UploadPiece",
    "UploadRemark",
    "XCheck",
    "XRule",
    "XUsage",
]
