"""Every example post in the two papers, and how the papers say it should be judged."""

import re
from pathlib import Path

from classifier.labels import Example, Verdict

LEAD, NOISE = Verdict.LEAD, Verdict.NOISE

# The papers give these only in English, so the Japanese is ours.
POLICE = Example("なぜかうちの前に警察が集まってる笑", LEAD)  # Miyazaki et al., figure 4
RIVER = Example("やばい、境川が溢れそう", LEAD)  # figure 5
_RENDERED = (
    POLICE,
    RIVER,
    Example("事故で○○線が遅れてる", LEAD),
    Example("今日のテストの勉強してないから電車遅れてほしい", NOISE),
    Example("バックドラフトの爆発シーン、すごい迫力だった!!!", NOISE),
)
# Takei et al. print the rest. They are read from the paper's text, each found by one word.
_PRINTED = {
    "のび太": NOISE,
    "立たない": NOISE,
    "逃げる": NOISE,
    "楽観視": NOISE,
    "怖い": NOISE,
    "最終回": NOISE,
    "特急": LEAD,
    "こまる": LEAD,
}
_JAPANESE = re.compile(r"[「ぁ-ヿ一-鿿][「」、,\sぁ-ヿ一-鿿]{8,}")


def paper_examples(papers: Path) -> list[Example]:
    text = (papers / "takei-2017-unreality.txt").read_text("utf-8").replace("F ラ", "ドラ")
    sentences = ["".join(run.split()).replace(",", "、") for run in _JAPANESE.findall(text)]
    printed = [
        Example(next(sentence for sentence in sentences if word in sentence), verdict)
        for word, verdict in _PRINTED.items()
    ]
    return [*_RENDERED, *printed]
