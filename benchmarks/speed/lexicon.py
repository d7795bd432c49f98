"""What 1,000 queries and 60,000 phrases cost, beside the starter's lists."""

import random
from collections import Counter
from functools import partial

from benchmarks.speed import baselines
from benchmarks.speed.reporting import print_table
from classifier.judgement import PhraseKind
from classifier.scorer import Scorer
from classifier.signals.lexicon import (
    Lexicon,
    starter_incident_words,
    starter_lexicon,
    starter_phrases,
)
from classifier.text.normalise import readable
from classifier.text.query import QueryMatcher, parse, starter_queries
from classifier.text.tokens import tokenise

QUERIES = 1_000
TITLES = baselines.POSTS.parent / "reference" / "titles.txt"
BATCH = 1_000


def many_queries() -> list[str]:
    """The starter's, and others that join incident words to real nouns and exclude one."""
    posts = baselines.texts_in("background.jsonl.gz")[:10_000]
    tokens = (token for text in posts for token in tokenise(readable(text).text))
    counts = Counter(t.surface for t in tokens if t.pos[0] == "名詞" and not t.surface.isascii())
    nouns = [
        noun
        for noun, _ in counts.most_common(5_000)
        if len(noun) > 1 and noun.isalpha() and noun[0] != "ー"
    ]
    rng, words = random.Random(0), list(starter_incident_words())
    queries = list(starter_queries().values())
    while len(queries) < QUERIES:
        what, where = " OR ".join(rng.sample(words, 4)), " OR ".join(rng.sample(nouns, 4))
        queries.append(f"({what}) ({where}) -{rng.choice(nouns)}")
    return queries


def judge(scorer: Scorer, texts: list[str], queries: QueryMatcher[int], lexicon: Lexicon) -> None:
    matched = [index for index, text in enumerate(texts) if queries.match(text)]
    scorer.score(texts, lexicon, in_full=matched)


def main() -> None:
    baselines.configure_as_worker()
    scorer, texts = Scorer.load(), baselines.texts_in("test-stream.jsonl.gz")
    phrases = dict(starter_phrases())
    phrases[PhraseKind.TV] = [*phrases[PhraseKind.TV], *TITLES.read_text("utf-8").splitlines()]
    setups = [
        (QueryMatcher(dict(enumerate(map(parse, queries)))), lexicon)
        for queries, lexicon in (
            (starter_queries().values(), starter_lexicon()),
            (many_queries(), Lexicon(phrases, starter_incident_words())),
        )
    ]
    scorer.score(["火事になったら困る"], explain=True)  # loads the parser
    scorer.score(texts)  # warms the word caches for both setups
    batches = [texts[at : at + BATCH] for at in range(0, len(texts), BATCH)]
    seconds = [0.0, 0.0]
    # Alternate, offset by half the stream so that neither finds the other's posts cached.
    for step in range(len(batches)):
        for number, setup in enumerate(setups):
            batch = batches[step - number * len(batches) // 2]
            seconds[number] += baselines.cpu_seconds(partial(judge, scorer, batch, *setup))
    count = sum(map(len, phrases.values()))
    names = ["The starter's", f"{QUERIES:,} queries and {count:,} phrases (target: under 20%)"]
    print_table(
        "Long lists",
        ["Queries and phrases", "Posts matched and scored per CPU-second", "Cost"],
        [
            [name, f"{len(texts) / spent:,.0f}", f"{1 - seconds[0] / spent:.0%}"]
            for name, spent in zip(names, seconds, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
