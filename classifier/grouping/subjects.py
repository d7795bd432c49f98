"""What can happen, how far it is felt and how long it is talked about."""

from dataclasses import dataclass

from classifier.labels import Category

FAR_KM = 100


@dataclass(frozen=True, slots=True)
class SubjectTraits:
    """Finer than a category: a bear and a sinkhole are both `other`."""

    category: Category
    reach_km: float
    patience_hours: float  # the silence after which a post is about something new
    widespread: bool = False  # many notice it at once, in more than one town

    @property
    def is_regional(self) -> bool:
        """Widespread, and yet a great disaster brings many at once."""
        return self.widespread and self.reach_km < FAR_KM


SUBJECTS = {
    "fire": SubjectTraits(Category.FIRE, 5, 4),
    "crash": SubjectTraits(Category.TRAFFIC, 5, 4),
    "aircraft": SubjectTraits(Category.TRAFFIC, 10, 6),
    "ship": SubjectTraits(Category.TRAFFIC, 20, 6),
    "rail": SubjectTraits(Category.RAIL, 5, 2),
    "crime": SubjectTraits(Category.CRIME, 3, 4),
    "flood": SubjectTraits(Category.WEATHER, 10, 6, widespread=True),
    "landslide": SubjectTraits(Category.WEATHER, 5, 6),
    "storm": SubjectTraits(Category.WEATHER, 15, 3, widespread=True),
    "snow": SubjectTraits(Category.WEATHER, 30, 8, widespread=True),
    "quake": SubjectTraits(Category.QUAKE, 350, 2, widespread=True),
    "eruption": SubjectTraits(Category.QUAKE, 40, 6, widespread=True),
    "blackout": SubjectTraits(Category.OUTAGE, 12, 4, widespread=True),
    "water": SubjectTraits(Category.OUTAGE, 10, 8, widespread=True),
    "gas": SubjectTraits(Category.OUTAGE, 10, 6, widespread=True),
    "network": SubjectTraits(Category.OUTAGE, 2000, 3, widespread=True),
    "animal": SubjectTraits(Category.OTHER, 5, 6),
    "collapse": SubjectTraits(Category.OTHER, 3, 6),
    "rescue": SubjectTraits(Category.OTHER, 3, 6),
    "crowd": SubjectTraits(Category.OTHER, 3, 4),
    "chemical": SubjectTraits(Category.OTHER, 5, 6),
}
# The model's subjects that grouping does not tell apart.
GROUPED_AS = {"tsunami": "quake", "unexplained": ""}
# What a post is taken to be about when the model gives no subject, or an editor overrules it.
USUAL: dict[str, str] = {
    Category.FIRE: "fire",
    Category.TRAFFIC: "crash",
    Category.RAIL: "rail",
    Category.CRIME: "crime",
    Category.QUAKE: "quake",
}
# A disaster brings many of these in one street, each with its own people to be got out.
RESCUES = {"rescue", "collapse", "landslide"}
UNSPECIFIED = SubjectTraits(Category.OTHER, 5, 4)
LONGEST_PATIENCE_HOURS = max(subject.patience_hours for subject in SUBJECTS.values())
LONGEST_HOURS = 48  # that an incident lasts
