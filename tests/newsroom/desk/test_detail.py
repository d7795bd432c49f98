from newsroom.posts.verdicts import give_verdict, undo_verdict

TEXT = "駅前の商店街で火事、消防車が何台も来ている"


def test_it_shows_what_is_known_around_a_post(client_for, editor, make_post):
    video = {
        "kind": "video",
        "url": "https://v.example/a",
        "preview_url": "https://v.example/s?a&b",
    }
    post = make_post(
        TEXT,
        score=0.9,
        author="ann",
        model_name="model-7",
        media=[video],
        created_at="2026-03-04T00:00Z",
        author_created_at="2026-03-01T00:00Z",
    )
    make_post("きょうは晴れ", author="ann")
    make_post("同名の別人", author="ann", network="elsewhere")
    make_post(f"{TEXT}！", author="copier")
    undo_verdict(give_verdict(post, editor, "noise", reason="past"), editor)
    give_verdict(post, editor, "lead")

    html = client_for(editor).get(f"/posts/{post.pk}/").text
    for expected in (
        "きょうは晴れ",
        "@copier",
        "3\xa0days when this was posted",
        "model-7",
        "tineye.com/search?url=https%3A%2F%2Fv.example%2Fs%3Fa%26b",
        "<del>Noise (Past)",
        "editor: Lead",
    ):
        assert expected in html
    assert "同名の別人" not in html
