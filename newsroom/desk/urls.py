from django.urls import path

from newsroom.desk.views import board, cards, detail, erasing, judge, lists

app_name = "desk"
urlpatterns = [
    path("posts/", lists.ranked, name="ranked"),
    path("search/", lists.search, name="search"),
    path("disagreements/", lists.disagreements, name="disagreements"),
    path("disagreements/count/", lists.count_disagreements, name="count_disagreements"),
    path("board/", board.board, name="board"),
    path("board/start/", board.start, name="start_board"),
    path("board/add/", board.edit, name="add_column"),
    path("board/feed/", board.feed, name="column_feed"),
    path("board/<int:column_id>/edit/", board.edit, name="edit_column"),
    path("board/<int:column_id>/move/", board.move, name="move_column"),
    path("board/<int:column_id>/remove/", board.remove, name="remove_column"),
    path("posts/<int:post_id>/", detail.detail, name="post"),
    path("posts/<int:post_id>/erase/", erasing.erase, name="erase"),
    path("judge/", judge.judge, name="judge"),
    path("teach/", lists.teach, name="teach"),
    path("verdicts/", cards.give, name="give"),
    path("verdicts/undo/", cards.undo, name="undo"),
    path("corrections/", cards.correct, name="correct"),
    path("corrections/undo/", cards.undo_corrections, name="undo_corrections"),
    path("cards/", cards.current, name="cards"),
    path("presence/", cards.presence, name="presence"),
]
