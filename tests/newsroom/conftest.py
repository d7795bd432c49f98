import pytest

from tests.tiny_model import save_tiny_model


@pytest.fixture(scope="session")
def tiny_starter_folder(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("starter") / "model", "starter")


@pytest.fixture
def tiny_starter(db, monkeypatch, tiny_starter_folder):
    """Ships a model that flags 火事 in place of the real starter."""
    from newsroom.scoring.judge import scorer_of

    monkeypatch.setattr("classifier.starter.MODEL", tiny_starter_folder)
    scorer_of.cache_clear()  # a rolled-back test has used the same ids
    yield tiny_starter_folder
    scorer_of.cache_clear()
