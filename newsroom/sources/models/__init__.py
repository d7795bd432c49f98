from newsroom.sources.models.source import Kind, Problem, Source, State
from newsroom.sources.models.upload import Upload, UploadPiece, UploadRemark
from newsroom.sources.models.x import XCheck, XRule, XUsage

__all__ = [
    "Kind",
    "Problem",
    "Source",
    "State",
    "Upload",
    "UploadPiece",
    "UploadRemark",
    "XCheck",
    "XRule",
    "XUsage",
]
