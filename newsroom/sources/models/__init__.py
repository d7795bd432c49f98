from newsroom.sources.models.source import Kind, Problem, Source, State
from newsroom.sources.models.x import XCheck, XRule, XUsage

__all__ = ["Kind", "Problem", "Source", "State", "XCheck", "XRule", "XUsage"]
