from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from classifier.signals.wikidata import ENDPOINT, WikidataError, fetch_titles
from classifier.text.normalise import searchable
from newsroom.cli.base import HinomiCommand
from newsroom.rules.adding import add_phrases, known_phrases
from newsroom.rules.models import Phrase
from newsroom.rules.phrase_text import split_phrases


class Command(HinomiCommand):
    help = "Add titles from Wikidata that this desk has never had. Nothing is changed or removed."
    needs_database = True
    expected_errors = (WikidataError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--endpoint", default=ENDPOINT, metavar="URL", help="a SPARQL service")
        parser.add_argument(
            "--contact",
            default="",
            metavar="ADDRESS",
            help="your e-mail or web address, which Wikidata requires (default: HINOMI_URL)",
        )

    def handle(self, *, endpoint: str, contact: str, **options: Any) -> None:
        self.stderr.write("Asking Wikidata, which can take a few minutes.", style_func=str)
        titles = fetch_titles(endpoint, contact or settings.PUBLIC_URL)
        known = known_phrases()
        unknown = [
            Phrase(kind=kind.value, text=text)
            for kind, texts in titles.items()
            for text in texts
            if known.isdisjoint(searchable(each).text for each in (text, *split_phrases(text)))
        ]
        added = len(add_phrases(unknown, None).new)
        self.stdout.write(f"{sum(map(len, titles.values())):,} fetched, {added:,} added")
