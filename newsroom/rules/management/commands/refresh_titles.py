from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.conf import settings
from filelock import FileLock

from classifier.judgement import PhraseKind
from classifier.signals.lexicon import starter_phrases
from classifier.signals.wikidata import ENDPOINT, WikidataError, fetch_titles
from classifier.text.normalise import searchable
from newsroom.config.commands import HinomiCommand
from newsroom.rules.models import Phrase


class Command(HinomiCommand):
    help = "Add titles from Wikidata that this desk has never had. Nothing is changed or removed."
    needs_database = True
    expected_errors = (WikidataError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--endpoint", default=ENDPOINT, metavar="URL", help="a SPARQL service")

    def handle(self, *, endpoint: str, **options: Any) -> None:
        self.stderr.write("Asking Wikidata, which can take a few minutes.", style_func=str)
        titles = fetch_titles(endpoint)
        ledger = settings.HOME / "known-titles.txt"
        with FileLock(ledger.with_suffix(".lock")):
            added = add_new_titles(titles, ledger)
        self.stdout.write(f"{sum(map(len, titles.values())):,} fetched, {added:,} added")


def add_new_titles(titles: Mapping[PhraseKind, list[str]], ledger: Path) -> int:
    """The ledger holds every title seen so far, so one that a team lead removed stays away."""
    listed = [*Phrase.objects.values_list("text", flat=True)]
    for texts in starter_phrases().values():
        listed += texts
    known = {searchable(text).text for text in listed}
    if ledger.exists():
        known.update(ledger.read_text("utf-8").splitlines())

    new = {
        (kind, folded): Phrase(kind=kind, text=text)
        for kind, texts in titles.items()
        for text in texts
        if (folded := searchable(text).text) and folded not in known
    }
    if new:  # even an empty write makes every worker reload its rules
        Phrase.objects.bulk_create(new.values(), ignore_conflicts=True)

    # Written last: after a crash here, the next run learns these titles from the database.
    draft = ledger.with_suffix(".draft")
    draft.write_text("\n".join(sorted(known | {folded for _, folded in new})), "utf-8")
    draft.replace(ledger)
    return len(new)
