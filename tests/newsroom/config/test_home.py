import pytest
from django.core.exceptions import ImproperlyConfigured

from newsroom.config.home import open_home, secret_key


def test_each_desk_keeps_a_private_key_of_its_own(tmp_path):
    home, other = open_home(str(tmp_path / "a")), open_home(str(tmp_path / "b"))
    assert secret_key(home) == secret_key(home) != secret_key(other)
    for path in (home, home / "secret-key", home / "hinomi.sqlite3"):
        assert path.stat().st_mode & 0o077 == 0


def test_an_unusable_folder_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ImproperlyConfigured, match="HINOMI_HOME"):
        open_home(str(tmp_path / "file"))
