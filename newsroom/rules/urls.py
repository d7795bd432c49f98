from django.urls import path

from newsroom.rules.views import accounts, history, mutes, phrases, queries, suggestions

app_name = "rules"
urlpatterns = [
    path("queries/", queries.queries, name="queries"),
    path("queries/new/", queries.edit_query, name="query"),
    path("queries/new/preview/", queries.query_preview, name="preview_query"),
    path("queries/<int:query_id>/", queries.edit_query, name="query"),
    path("queries/<int:query_id>/preview/", queries.query_preview, name="preview_query"),
    path("queries/<int:query_id>/remove/", queries.remove_query, name="remove_query"),
    path("phrases/", phrases.phrases, name="phrases"),
    path("phrases/<int:phrase_id>/", phrases.edit_phrase, name="phrase"),
    path("phrases/remove/", phrases.remove_phrases, name="remove_phrases"),
    path("phrases/export.<slug:format>", phrases.export_phrases, name="export_phrases"),
    path("phrases/add/", phrases.add_new_phrases, name="add_phrases"),
    path("phrases/preview/", phrases.preview_phrases, name="preview_phrases"),
    path("phrases/dialog/", phrases.phrase_dialog, name="phrase_dialog"),
    path("suggestions/", suggestions.suggestions, name="suggestions"),
    path("suggestions/accept/", suggestions.accept_suggestion, name="accept"),
    path("suggestions/decline/", suggestions.decline_suggestion, name="decline"),
    path("suggestions/declined/", suggestions.declined_phrases, name="declined"),
    path("suggestions/declined/<int:declined_id>/allow/", suggestions.allow_phrase, name="allow"),
    path("mutes/", mutes.mutes, name="mutes"),
    path("mutes/dialog/<int:post_id>/", mutes.mute_dialog, name="mute_dialog"),
    path("mutes/<int:mute_id>/remove/", mutes.unmute, name="unmute"),
    path("accounts/", accounts.accounts, name="accounts"),
    path("accounts/new/", accounts.edit_account, name="account"),
    path("accounts/<int:account_id>/", accounts.edit_account, name="account"),
    path("accounts/<int:account_id>/remove/", accounts.remove_account, name="remove_account"),
    path("accounts/export.<slug:format>", accounts.export_accounts, name="export_accounts"),
    path("accounts/dialog/<int:post_id>/", accounts.account_dialog, name="account_dialog"),
    path("history/", history.history, name="history"),
    path("history/<int:change_id>/revert/", history.revert, name="revert"),
]
