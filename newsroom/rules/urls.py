from django.urls import path

from newsroom.rules.views import adding, history, mutes, phrases, queries, suggestions

app_name = "rules"
urlpatterns = [
    path("queries/", queries.index, name="queries"),
    path("queries/new/", queries.edit, name="query"),
    path("queries/new/preview/", queries.preview, name="preview_query"),
    path("queries/<int:query_id>/", queries.edit, name="query"),
    path("queries/<int:query_id>/preview/", queries.preview, name="preview_query"),
    path("queries/<int:query_id>/remove/", queries.remove, name="remove_query"),
    path("phrases/", phrases.index, name="phrases"),
    path("phrases/<int:phrase_id>/", phrases.edit, name="phrase"),
    path("phrases/remove/", phrases.remove, name="remove_phrases"),
    path("phrases/export.<slug:format>", phrases.export, name="export_phrases"),
    path("phrases/add/", adding.add, name="add_phrases"),
    path("phrases/preview/", adding.preview, name="preview_phrases"),
    path("phrases/dialog/", adding.dialog, name="phrase_dialog"),
    path("suggestions/", suggestions.index, name="suggestions"),
    path("suggestions/accept/", suggestions.accept, name="accept"),
    path("suggestions/decline/", suggestions.decline, name="decline"),
    path("mutes/", mutes.index, name="mutes"),
    path("mutes/dialog/<int:post_id>/", mutes.dialog, name="mute_dialog"),
    path("mutes/<int:mute_id>/remove/", mutes.remove, name="unmute"),
    path("history/", history.index, name="history"),
    path("history/<int:change_id>/revert/", history.revert, name="revert"),
]
