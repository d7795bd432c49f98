import pytest
from django.db import OperationalError, connection


@pytest.fixture
def request_failing(editor, client_for):
    client = client_for(editor)
    client.raise_request_exception = False

    def request(error, path, **headers):
        def fail(*_):
            raise error

        with connection.execute_wrapper(fail):
            return client.get(path, headers=headers)

    return request


@pytest.mark.parametrize(
    ("path", "headers", "start"),
    [
        ("/", {}, "<!doctype"),
        ("/", {"HX-Request": "true"}, '{"error"'),
        ("/api/v1/me/", {"Authorization": "Token any"}, '{"detail"'),
    ],
)
def test_an_unreachable_database_is_a_503_in_plain_words(request_failing, path, headers, start):
    response = request_failing(OperationalError("database is locked"), path, **headers)
    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert response.text.strip().lower().startswith(start)
    assert "Try again in a moment" in response.text
    assert "locked" not in response.text


def test_a_bug_is_still_a_500(request_failing):
    response = request_failing(RuntimeError(), "/")
    assert response.status_code == 500
    assert "The cause is in the server’s log" in response.text
