"""What each release wrote, which every later one must open. `record` adds a folder."""

from pathlib import Path

RELEASES = sorted(card.parent.parent for card in Path(__file__).parent.glob("*/model/card.json"))
