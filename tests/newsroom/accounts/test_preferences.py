def test_preferences_follow_the_user_to_another_browser(client_for, editor):
    client_for(editor).post("/preferences/", {"language": "ja", "theme": "dark", "role": 3})
    assert '<html lang="ja" data-theme="dark">' in client_for(editor).get("/").text
    editor.refresh_from_db()
    assert not editor.is_team_lead


def test_without_a_preference_the_browser_decides(client_for, editor):
    client = client_for(editor)
    assert '<html lang="ja">' in client.get("/", headers={"Accept-Language": "ja"}).text
    assert '<html lang="en">' in client.get("/").text


def test_the_switch_works_before_and_after_logging_in(client, client_for, editor):
    switch = {"language": "ja", "next": "/login/"}
    assert '<html lang="ja">' in client.post("/language/", switch, follow=True).text
    client_for(editor).post("/language/", switch)
    client_for(editor).post("/language/", {"language": "xx"})
    assert '<html lang="ja">' in client_for(editor).get("/").text


def test_the_page_needs_a_login_and_few_queries(
    client, client_for, editor, django_assert_num_queries
):
    assert client.get("/preferences/").url.startswith("/login/")
    logged_in = client_for(editor)
    with django_assert_num_queries(2):
        assert "Always blur" in logged_in.get("/preferences/").text
