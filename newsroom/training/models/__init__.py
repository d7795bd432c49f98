from newsroom.training.models.run import Run, Trial
from newsroom.training.models.sample import Pick, SampledPost
from newsroom.training.models.schedule import Schedule, Threshold

__all__ = ["Pick", "Run", "SampledPost", "Schedule", "Threshold", "Trial"]
