from newsroom.training.models.pick import Pick
from newsroom.training.models.run import Run, Trial
from newsroom.training.models.sample import SampledPost
from newsroom.training.models.schedule import Schedule
from newsroom.training.models.threshold import Threshold

__all__ = ["Pick", "Run", "SampledPost", "Schedule", "Threshold", "Trial"]
