from django.urls import include, path, re_path
from django.views.generic import RedirectView

from newsroom.api import reference, tokens
from newsroom.api.endpoints import (
    account,
    changes,
    corrections,
    decisions,
    disasters,
    exports,
    incidents,
    judgements,
    phrases,
    posts,
    queries,
    verdicts,
    versions,
)
from newsroom.exports.records import FORMATS, INCIDENT_FORMATS

EXTENSION = rf"\.(?P<extension>{'|'.join(FORMATS)})"
INCIDENT_EXTENSION = rf"\.(?P<extension>{'|'.join(INCIDENT_FORMATS)})"

endpoints = [
    path("me/", account.Account.as_view()),
    path("posts/", posts.Posts.as_view()),
    path("posts/ranked/", posts.Ranked.as_view()),
    path("posts/<int:id>/", posts.OnePost.as_view()),
    path("judge/", judgements.JudgeText.as_view()),
    path("verdicts/", verdicts.Verdicts.as_view()),
    path("verdicts/<int:id>/undo/", verdicts.UndoVerdict.as_view()),
    path("corrections/", corrections.Corrections.as_view()),
    path("corrections/<int:id>/undo/", corrections.UndoCorrection.as_view()),
    path("incidents/", incidents.Incidents.as_view()),
    path("incidents/<int:id>/", decisions.OneIncident.as_view()),
    path("incidents/<int:id>/posts/", incidents.Timeline.as_view()),
    path("incidents/<int:id>/notes/", decisions.Notes.as_view()),
    path("incidents/<int:id>/merge/", decisions.Merge.as_view()),
    path("incidents/<int:id>/split/", decisions.SplitIncident.as_view()),
    path("notes/<int:id>/undo/", decisions.UndoNote.as_view()),
    path("disasters/", disasters.Disasters.as_view()),
    path("disasters/<int:id>/", disasters.OneDisaster.as_view()),
    path("queries/", queries.Queries.as_view()),
    path("queries/<int:id>/", queries.OneQuery.as_view()),
    path("phrases/", phrases.Phrases.as_view()),
    path("phrases/<int:id>/", phrases.OnePhrase.as_view()),
    path("changes/", changes.Changes.as_view()),
    path("changes/<int:id>/revert/", changes.Revert.as_view()),
    path("models/", versions.Versions.as_view()),
    path("models/active/", versions.Active.as_view()),
    path("models/<int:id>/promote/", versions.Promote.as_view()),
    path("models/<int:id>/roll-back/", versions.RollBack.as_view()),
    re_path(rf"^exports/posts{EXTENSION}$", exports.PostExport.as_view()),
    re_path(rf"^exports/incidents{INCIDENT_EXTENSION}$", exports.IncidentExport.as_view()),
    re_path(rf"^exports/municipalities{EXTENSION}$", exports.MunicipalityExport.as_view()),
    re_path(rf"^exports/verdicts{EXTENSION}$", exports.VerdictExport.as_view()),
]

app_name = "api"
urlpatterns = [
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke"),
    path("api/v1/", RedirectView.as_view(pattern_name="api:reference")),
    path("api/v1/docs/", reference.page, name="reference"),
    path("api/v1/schema/", reference.Schema.as_view(), name="schema"),
    path("api/v1/", include(endpoints)),
    re_path(r"^api/", reference.unknown),
]
