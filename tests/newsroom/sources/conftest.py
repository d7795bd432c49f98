import json

import pytest
from django.core.management import call_command


@pytest.fixture
def ingest(db, capsys, tmp_path):
    def run(file, *options):
        if isinstance(file, str):
            (tmp_path / "posts").write_text(file)
            file = tmp_path / "posts"
        call_command("ingest", file, "--json", *options)
        out, err = capsys.readouterr()
        return json.loads(out), err.replace(f"{file}: ", "").splitlines()

    return run
