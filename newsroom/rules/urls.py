from django.urls import path

from newsroom.rules import views

app_name = "rules"
urlpatterns = [
    path("queries/", views.queries, name="queries"),
    path("queries/new/", views.edit_query, name="query"),
    path("queries/new/preview/", views.query_preview, name="preview_query"),
    path("queries/<int:query_id>/", views.edit_query, name="query"),
    path("queries/<int:query_id>/preview/", views.query_preview, name="preview_query"),
    path("queries/<int:query_id>/remove/", views.remove_query, name="remove_query"),
    path("phrases/", views.phrases, name="phrases"),
    path("phrases/<int:phrase_id>/", views.edit_phrase, name="phrase"),
    path("phrases/remove/", views.remove_phrases, name="remove_phrases"),
    path("phrases/export.<slug:format>", views.export_phrases, name="export_phrases"),
    path("phrases/add/", views.add_new_phrases, name="add_phrases"),
    path("phrases/preview/", views.preview_phrases, name="preview_phrases"),
    path("phrases/dialog/", views.phrase_dialog, name="phrase_dialog"),
    path("suggestions/", views.suggestions, name="suggestions"),
    path("suggestions/accept/", views.accept_suggestion, name="accept"),
    path("suggestions/decline/", views.decline_suggestion, name="decline"),
    path("suggestions/declined/", views.declined_phrases, name="declined"),
    path("suggestions/declined/<int:declined_id>/allow/", views.allow_phrase, name="allow"),
    path("mutes/", views.mutes, name="mutes"),
    path("mutes/dialog/<int:post_id>/", views.mute_dialog, name="mute_dialog"),
    path("mutes/<int:mute_id>/remove/", views.unmute, name="unmute"),
    path("history/", views.history, name="history"),
    path("history/<int:change_id>/revert/", views.revert, name="revert"),
]
