"""What a new desk starts with: a model, the corpus behind it, phrase lists and queries."""

from pathlib import Path

FOLDER = Path(__file__).parent
MODEL = FOLDER / "model"
CORPUS = FOLDER / "corpus"
EVENINGS = CORPUS / "evenings"
PHRASES = FOLDER / "phrases"
