"""The charts and tables of the training pages."""

from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from classifier.labels import Verdict
from classifier.training.retraining.outcome import RECALLS, Comparison, Objection
from classifier.training.retraining.stages import Stage
from newsroom.posts.choices import CATEGORIES, REASONS, VERDICTS
from newsroom.training.missed_leads import BANDS, bands_since
from newsroom.training.models import Run
from newsroom.training.thresholds import PostRate, ThresholdEffect, ThresholdEffects
from newsroom.versions.scale import TOP, out_of_100
from newsroom.web.charts import ChartTable, Format, Series, number, percentage

STAGES = {
    "": gettext_lazy("Gathering verdicts and posts"),
    Stage.SIFTING: gettext_lazy("Choosing negatives from the stream"),
    Stage.READING: gettext_lazy("Reading the posts"),
    Stage.PRETRAINING: gettext_lazy("Pre-training on the stream"),
    Stage.GATE: gettext_lazy("Training the gate"),
    Stage.UNREALITY: gettext_lazy("Training the unreality network"),
    Stage.ATTENTION: gettext_lazy("Training the attention network"),
    Stage.COMPARING: gettext_lazy("Comparing with the active model"),
}
OBJECTIONS = {
    Objection.TOO_FEW: gettext_lazy("There are too few verdicts to tell which model is better."),
    Objection.CHANCE: gettext_lazy(
        "Its scores follow the held-out verdicts no better than chance."
    ),
    Objection.WORSE_ON_DESK: gettext_lazy("It does worse on the desk's held-out verdicts."),
    Objection.WORSE_ON_STARTER: gettext_lazy(
        "It does worse on the held-out part of the starter corpus."
    ),
    Objection.FLOOD: gettext_lazy("It flags more than twice as much of the stream."),
    Objection.WORSE_GRADES: gettext_lazy("It is worse at telling which posts are news."),
    Objection.WORSE_HARM: gettext_lazy("It is worse at finding people who are in danger or hurt."),
    Objection.WORSE_DETAILS: gettext_lazy("It is worse at damage, subject, stance or denials."),
}
# The two halves of each key of `ModelResult.heads`.
HEAD_SETS = {
    "desk": gettext_lazy("{figure}, on the desk's corrections"),
    "starter": gettext_lazy("{figure}, on the starter's held-out posts"),
}
HEAD_FIGURES = {
    "priority": gettext_lazy("Average precision of the order for news"),
    "importance": gettext_lazy("Grades right"),
    "harm": gettext_lazy("F1 for harm"),
    "damage": gettext_lazy("F1 for damage"),
    "subject": gettext_lazy("Subjects right"),
    "stance": gettext_lazy("Stances right"),
    "denial": gettext_lazy("F1 for denials"),
}


def loss_curves(run: Run) -> list[ChartTable]:
    return [
        ChartTable(
            stage_name(stage),
            _("Share of the stage"),
            [percentage((at + 1) / len(losses)) for at, loss in enumerate(losses) if loss],
            [Series(_("Loss"), [loss for loss in losses if loss])],
            note=_("Loss, over the course of the stage."),
        )
        for stage, losses in run.curves
    ]


def summary(comparison: Comparison, rate: PostRate) -> list[tuple[str, str, str]]:
    """A name, the active model's figure and the candidate's."""
    both = (comparison.active, comparison.candidate)
    rows: list[tuple[str, list[float | None], Format]] = []
    if comparison.leads and comparison.noise:
        names = {
            "precision": _("Precision"),
            "recall": _("Recall"),
            "f1": _("F1"),
            "average_precision": _("Average precision"),
        }
        rows += [(name, [one.desk[key] for one in both], _exact) for key, name in names.items()]
    rows += [
        (_("F1 on the starter's held-out posts"), [one.starter["f1"] for one in both], _exact),
        (
            _("Average precision on the starter's held-out posts"),
            [one.starter["average_precision"] for one in both],
            _exact,
        ),
        *(
            (wording.format(figure=name), [one.heads.get(key) for one in both], _exact)
            for part, wording in HEAD_SETS.items()
            for head, name in HEAD_FIGURES.items()
            for key in [f"{part} {head}"]
            if key in comparison.active.heads
        ),
        (rate.unit, [rate.flagged(one.flagged, comparison.stream) for one in both], number),
        (_("Threshold"), [one.threshold for one in both], out_of_100),
    ]
    return [(name, _cell(old, format), _cell(new, format)) for name, (old, new), format in rows]


def precision_recall(comparison: Comparison) -> ChartTable:
    return ChartTable(
        _("Precision against recall"),
        _("Recall"),
        [percentage(recall) for recall in RECALLS],
        [
            Series(_("Active"), comparison.active.precisions),
            Series(_("Candidate"), comparison.candidate.precisions),
        ],
        format=percentage,
        top=1,
        note=_("The best precision at each recall, on the held-out verdicts."),
    )


def by_kind(comparison: Comparison) -> ChartTable:
    lead, noise = VERDICTS[Verdict.LEAD], VERDICTS[Verdict.NOISE]
    names = {code: f"{lead}: {name}" for code, name in CATEGORIES.items()}
    names |= {Verdict.LEAD: str(lead), Verdict.NOISE: str(noise)}
    names |= {code: f"{noise}: {name}" for code, name in REASONS.items()}
    kinds = {code: comparison.kinds[code] for code in names if code in comparison.kinds}
    models = {_("Active"): comparison.active, _("Candidate"): comparison.candidate}
    return ChartTable(
        _("Right, by category and reason"),
        _("Verdict"),
        [f"{names[code]} ({count})" for code, count in kinds.items()],
        [
            Series(name, [model.right.get(code, 0) / count for code, count in kinds.items()])
            for name, model in models.items()
        ],
        format=percentage,
        note=_("Leads flagged and noise left unflagged, of so many held-out posts."),
    )


def trade_off(effects: ThresholdEffects, rate: PostRate) -> ChartTable:
    settings = effects.settings if effects.enough_verdicts else []
    note = _("Along the bottom: {unit}. Each point is a row of the table.")
    return ChartTable(
        _("Precision and recall"),
        rate.unit,
        [_cell(setting.flagged, number) for setting in settings],
        [
            Series(_("Precision"), [setting.precision for setting in settings]),
            Series(_("Recall"), [setting.recall for setting in settings]),
        ],
        format=percentage,
        top=1,
        note=note.format(unit=rate.unit),
        details=[Series(_("Threshold"), [TOP * setting.threshold for setting in settings])],
    )


def cells_of(setting: ThresholdEffect) -> list[str]:
    shares = (_cell(share, percentage) for share in (setting.precision, setting.recall))
    return [_cell(setting.flagged, number), *shares]


def missed_leads(since: datetime) -> ChartTable:
    bands = bands_since(since)
    labels = [
        _("Score from {low}").format(low=out_of_100(low))
        if low
        else _("Score under {high}").format(high=out_of_100(high))
        for low, high in BANDS
    ]
    note = _(
        "Give verdicts on the Teach page, which mixes in random posts from below the threshold."
    )
    if bands:
        note = _(
            "About {missed} among the posts that were not flagged, from {leads} found in"
            " {reviewed} random ones. The figures give each upper bound."
        ).format(
            missed=f"{sum(band.missed or 0 for band in bands):,.0f}",
            leads=sum(band.leads for band in bands),
            reviewed=sum(band.reviewed for band in bands),
        )
    return ChartTable(
        _("Missed leads"),
        _("Posts"),
        labels[: len(bands)],
        [Series(_("Estimate"), [band.missed for band in bands])],
        note=note,
        details=[
            Series(_("At most (95%)"), [round(band.at_most) for band in bands]),
            Series(_("Posts"), [band.posts for band in bands]),
            Series(_("Reviewed"), [band.reviewed for band in bands]),
            Series(_("Confirmed leads"), [band.leads for band in bands]),
        ],
    )


def _exact(share: float) -> str:
    return f"{share:.1%}"


def _cell(value: float | None, format: Format) -> str:
    return "–" if value is None else format(value)


def stage_name(stage: str) -> str:
    """The papers' presets name their own stages."""
    name, _space, number = stage.rpartition(" ")
    if number.isdecimal() and name in STAGES:
        return f"{STAGES[name]} ({number})"
    return str(STAGES.get(stage, stage))


def result_of(run: Run) -> str:
    if run.failure:
        return _(run.failure)
    if not (comparison := run.comparison):
        return ""
    objections = [str(OBJECTIONS[objection]) for objection in comparison.objections]
    if run.candidate and run.candidate.was_rolled_back:
        return " ".join([_("Rolled back."), *objections])
    if objections:
        return " ".join(objections)
    if run.promoted and run.candidate:
        return _("No worse than the model before it, so the schedule promoted it.")
    return _("No worse than the model that it started from.")
