"""Tells a supposition from the other things that a Japanese conditional can say.

たら also reports a discovery (外に出たら火事だった), and a witness who supposes a cause has still
seen something (煙が見える、火事だったらこまる). A doubtful case is not called a supposition, since
that would bury a lead.
"""

import re
from dataclasses import dataclass

from classifier.signals.conditionals import Sentence
from classifier.signals.lexicon import Lexicon
from classifier.text.tokens import Token


@dataclass(frozen=True, slots=True)
class Link:
    """An incident word and a conditional that share a chunk or a dependency."""

    sentence: Sentence
    incident_start: int
    conditional: Token


# Each of these is matched against the text up to the end of the conditional.
_SET_PHRASE = re.compile(
    r"(?:と|って|か)(?:思|おも)(?:っ(?:て|てい)?たら|えば|うと)$"  # "I thought X, but"
    r"|(?:そう|と|って|で)(?:[い言]えば|[い言]うと|[い言]ったら)$"
    r"|(?:もしか|ひょっと)(?:したら|すると)$|に(?:よると|よれば)$|から(?:すると|したら)$"
    r"|(?:よ|良|よろし)(?:かったら|ければ)$|(?:気[づ付]|気が[つ付])(?:いたら|けば|くと)$"
)
_ONLY_SUPPOSES = re.compile(r"(?:なら|ば|ゃ|場合|だったら|でしたら|と(?:したら|すると))$")
_IF = re.compile(r"もし(?!か|もし)|仮に|万が?一")

_OBLIGATION = re.compile(r"(?:なら|いけ|だめ|ダメ)")  # 避難しなければならない
_CLAUSE = re.compile(r"[、, ]*.[^、,。!? …]*")
_CLAUSE_TAIL = re.compile(
    r"(?:んだ|んです|のだ)?(?:けど|けれど|ので|から|し|が|[よねなわぞのぁー〜っw.)])*$"
)
_SUBORDINATE = re.compile(r"(?<=[ただるい])(?:けど|ので|から|んで|のに)")
_UNREAL_OUTCOME = re.compile(
    r"だろ|でしょ|かも|はず|ところだった|どうし|どうな|どうす|(?:よ|良)かった"
)
_REPORTED_OUTCOME = re.compile(r"(?:[たっ]|んだ|[てで]い?(?:る|ます)|中|なう|[てで])$")

_PERCEPTION = re.compile(
    r"(?:見え|みえ|聞こえ|きこえ)(?:る|た|て|ます)|(?:音|匂い|臭い|におい|ニオイ)が?(?:する|した|して|します|すご)"
    r"|(?:焦げ|こげ|ガス|煙)(?:臭|くさ)い|鳴って|鳴り(?:響|止ま|やま)|集まって|(?:すご|凄)い(?:音|煙|数)"
)
_ASSERTED = re.compile(
    r"(?:だ(?:[ー〜!。、 ]|$)|だ(?:けど|し)|なう|中|発生|!|か[な?]|\?|っぽい|で(?:電車|止|遅)"
    r"|[がはも]?(?:すご|凄|やば|ヤバ|多い|うるさ)"
    r"|[がはも]?(?:し|っ|き|来|出|あっ|起き|上がっ|いっぱい|たくさん来)?(?:て(?:る|い[るた]|た|ます)|た))"
)
_NOT_ASSERTED = re.compile(r"ら|り|と|時|とき|場合|ことな|はず")


def is_supposition(link: Link, lexicon: Lexicon) -> bool:
    text, conditional = link.sentence.text, link.conditional
    condition = text[: conditional.end]
    if _SET_PHRASE.search(condition) or _is_obligation(condition, text[conditional.end :]):
        return False

    in_condition = link.incident_start < conditional.end
    outcome_end = _outcome_end(text, conditional.end if in_condition else link.incident_start)
    outcome = text[conditional.end : outcome_end]
    if in_condition:
        supposes = bool(_ONLY_SUPPOSES.search(condition)) or not _is_report(outcome)
    else:
        supposes = _predicts(link, outcome, outcome_end)
    if not (supposes or _IF.search(condition)):
        return False

    offset = link.sentence.offset
    before = link.sentence.post[: offset + min(link.incident_start, conditional.start)]
    after = link.sentence.post[offset + outcome_end :]
    return not (_witnesses(before, lexicon) or _witnesses(after, lexicon))


def _is_obligation(condition: str, rest: str) -> bool:
    if condition.endswith(("なきゃ", "なけりゃ")):
        return True
    return condition.endswith(("なければ", "ねば", "ないと")) and (
        bool(_OBLIGATION.match(rest)) or not rest[:1].isalnum()
    )


def _outcome_end(text: str, start: int) -> int:
    clause = _CLAUSE.match(text, start)
    if not clause:
        return start
    subordinate = _SUBORDINATE.search(text, start, clause.end())
    return subordinate.end() if subordinate else clause.end()


def _is_report(outcome: str) -> bool:
    """Whether the outcome is told as something that happened or is going on."""
    if _UNREAL_OUTCOME.search(outcome):
        return False
    return bool(_REPORTED_OUTCOME.search(_CLAUSE_TAIL.sub("", outcome, count=1)))


def _predicts(link: Link, outcome: str, outcome_end: int) -> bool:
    """For an incident in the outcome: 落としたら爆発する, but not 駅に着いたら人身事故."""
    if _is_report(outcome) or _PERCEPTION.search(outcome):
        return False
    return bool(_UNREAL_OUTCOME.search(outcome)) or any(
        token.pos[0] == "動詞" and token.form in ("終止形", "連体形") and token.lemma != "居る"
        for token in link.sentence.tokens
        if link.incident_start <= token.start < outcome_end
    )


def _witnesses(text: str, lexicon: Lexicon) -> bool:
    """Whether the writer senses something, or states an incident as a fact."""
    claims = [
        *_PERCEPTION.finditer(text),
        *(_ASSERTED.match(text, end) for _, end in lexicon.incident_spans(text)),
    ]
    return any(claim and not _NOT_ASSERTED.match(text, claim.end()) for claim in claims)
