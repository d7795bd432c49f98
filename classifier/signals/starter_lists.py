"""The word lists that ship in `classifier/starter`: one entry a line, `#` opens a comment line."""

from importlib.resources import files

from classifier.judgement import PhraseKind


def read_list(name: str) -> tuple[str, ...]:
    lines = (files("classifier.starter") / name).read_text("utf-8").splitlines()
    return tuple(entry for line in lines if (entry := line.strip()) and entry[0] != "#")


def starter_phrases() -> dict[PhraseKind, tuple[str, ...]]:
    return {kind: read_list(f"phrases/{kind}.txt") for kind in PhraseKind}


def starter_incident_words() -> tuple[str, ...]:
    return read_list("incident-words.txt")
