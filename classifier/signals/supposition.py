"""Distinguishes a supposition from the other uses of a Japanese conditional.

たら also reports a discovery (外に出たら火事だった), and a witness who supposes a cause has still
seen something (煙が見える、火事だったらこまる). A doubtful case is not called a supposition, since
that would bury a lead.
"""

import re
from dataclasses import dataclass

from classifier.signals.conditionals import Sentence
from classifier.signals.lexicon import Lexicon
from classifier.text.tokens import Morpheme


@dataclass(frozen=True, slots=True)
class Link:
    """An incident word and a conditional of one sentence, which the parser may find linked."""

    sentence: Sentence
    incident_start: int
    incident_end: int
    conditional: Morpheme


# These are matched against the condition: the text up to the end of the conditional.
_SET_PHRASE = re.compile(
    r"(?:(?:と|って|か)(?:思|おも)(?:っ(?:て|てい)?たら|えば|うと)"  # "I thought X, but"
    r"|(?:そう|と|って|で)[い言](?:えば|うと|ったら)|(?:もしか|ひょっと)(?:したら|すると)"
    r"|によ(?:ると|れば)|比べ(?:ると|れば|たら)|から(?:すると|したら)|だけなら"
    r"|(?:よ|良|よろし)(?:かったら|ければ)|気(?:[づ付]|が[つ付])(?:いたら|けば|くと))$"
)
# 停電が直ったら and このまま揺れたら take the incident itself for granted.
_INCIDENT_IN_PROGRESS = re.compile(
    r"(?:収ま|治ま|おさま|終わ|落ち着|復旧|解除|解消|再開|鎮火|直|止[んめ]|やん|続|長引)[ぁ-ん]{1,5}$"
    r"|このまま|これ以上|これだけ|こんなに|[てで]い?る[のん]?なら$"
)
_ALWAYS_HYPOTHETICAL = re.compile(r"(?:なら|ば|ゃ|場合|だったら|でしたら|と(?:したら|すると))$")
_DISCOVERY = re.compile(r"(?:[見み出]|着い|起き|開け|帰っ|[てで]い?)たら$|[見出]ると$")
_IF = re.compile(r"もし(?!か|もし)|仮に|万が?一")

# These are matched against the text after the conditional.
_OBLIGATION = re.compile(r"なら|いけ|だめ|ダメ|[\W\d]|[なねw]|$")  # 避難しなければならない
_CLAUSE = re.compile(r"[、, ]*.[^、,。!? ]*")
_CLAUSE_TAIL = re.compile(
    r"(?:(?<=[ただる])(?:んだ|んです|のだ|のか))?(?:けど|ので|から|んで|し|が)?[よねなわぞのぁーっw笑\W]{0,20}$"
)
_SUBORDINATE = re.compile(r"(?<=[ただるい])(?:けど|ので|から|のに|と思)|\.\.|\(")
_UNREAL_OUTCOME = re.compile(
    r"だろ|でしょ|かも|はず|ところだった|どう[しなす]|(?:よ|良)かった|かな|そう(?!だった)|のに"
)
_FEARED_OUTCOME = re.compile(
    r"(?:怖|こわ|危な|いけな|やば|ヤバ|まず)い|困る|こまる|大変|嫌|[いや]やだ"
)
_REPORTED_OUTCOME = re.compile(r"(?:た|[んい]だ|[てで]い?(?:る|ます)|中|なう)$")
_COUNTERFACTUAL = re.compile(r"[てで]い?たら.+[てで]い?た")  # 燃えてたら死んでた

_PERCEPTION = re.compile(
    r"(?:見え|みえ|聞こえ|きこえ)(?:る|た|て|ます)|(?:音|匂い|臭い|におい|ニオイ)が?(?:する|した|して|します|すご)"
    r"|(?:焦げ|こげ|ガス|煙)(?:臭|くさ)い|鳴って|鳴り(?:響|止ま|やま)|集まって|(?:すご|凄)い(?:音|煙|数)"
    r"|空が(?:赤|真っ赤|明る|オレンジ)|騒がしい|人だかり|(?:動|進)[かま]ない|つかない"
)
_ASSERTED = re.compile(
    r"(?:だ(?:[ー~!。、 ]|$)|だ(?:けど|し)|なう|中|発生|!|か[な?]|\?|っぽい|で(?:電車|止|遅)"
    r"|[がはも]?(?:すご|凄|やば|ヤバ|多い|うるさ)"
    r"|(?:[がはも](?:(?!たら|なら)\w){0,8}?|し|っ|き|来|出|起き)?(?:て(?:る|い[るた]|た|ます)|た(?![くい])))"
)
_NOT_ASSERTED = re.compile(r"ら|り|と|時|とき|場合|ことな|はず|なら|後|あと")


def observation_offsets(post: str, lexicon: Lexicon) -> list[int]:
    """The sorted offsets at which a normalised post reports a perception or asserts an incident."""
    claims = [
        *_PERCEPTION.finditer(post),
        *(_ASSERTED.match(post, end) for _, end in lexicon.incident_spans(post)),
    ]
    return sorted(
        claim.start() for claim in claims if claim and not _NOT_ASSERTED.match(post, claim.end())
    )


def is_supposition(link: Link, observations: list[int]) -> bool:
    """`observations` is the post's `observation_offsets`."""
    sentence, conditional = link.sentence, link.conditional
    condition, rest = sentence.text[: conditional.end], sentence.text[conditional.end :]
    if _SET_PHRASE.search(condition) or _INCIDENT_IN_PROGRESS.search(condition):
        return False
    if condition.endswith(("なければ", "なきゃ", "ねば", "ないと")) and _OBLIGATION.match(rest):
        return False

    end = _outcome_end(sentence.text, max(link.incident_start, conditional.end))
    if observations and (
        observations[0] < sentence.offset + conditional.start
        or observations[-1] > sentence.offset + end
    ):
        return False
    if _IF.search(condition):
        return True
    check = _supposes_incident if link.incident_start < conditional.end else _predicts_incident
    return check(link, condition, sentence.text[conditional.end : end])


def _supposes_incident(link: Link, condition: str, outcome: str) -> bool:
    """For an incident in the condition: 地震が来たら逃げよう, but not 地震が来たら棚が倒れた."""
    if _ALWAYS_HYPOTHETICAL.search(condition) or _COUNTERFACTUAL.search(condition[-4:] + outcome):
        return True
    text, end = link.sentence.text, len(condition) + len(outcome)
    if _is_report(outcome) or (outcome.endswith(("て", "で")) and text[end : end + 1] == "、"):
        return False
    if _UNREAL_OUTCOME.search(outcome) or _FEARED_OUTCOME.search(outcome):
        return True
    # と and 行ったら mostly narrate, 停電で外に出たら gives a cause, 揺れたら停電 a sequel.
    return not (
        condition.endswith(("と", "見たら", "行ったら", "着いたら", "帰ったら"))
        or text.startswith("で", link.incident_end)
        or any(stop == end for _, stop in link.sentence.incident_spans)
    )


def _predicts_incident(link: Link, condition: str, outcome: str) -> bool:
    """For an incident in the outcome: 落としたら爆発する, but not 駅に着いたら人身事故."""
    if _is_report(outcome) or _PERCEPTION.search(outcome) or "るし" in outcome:
        return False
    if _UNREAL_OUTCOME.search(outcome):  # 外を見たら火事かも is a guess about something seen
        return not _DISCOVERY.search(condition)
    return not condition.endswith("と") and any(
        token.pos[0] == "動詞" and token.form in ("終止形", "連体形")
        for token in link.sentence.tokens
        if link.incident_start <= token.start < len(condition) + len(outcome)
    )


def _outcome_end(text: str, start: int) -> int:
    clause = _CLAUSE.match(text, start)
    if not clause:
        return start
    subordinate = _SUBORDINATE.search(text, start, clause.end())
    return subordinate.end() if subordinate else clause.end()


def _is_report(outcome: str) -> bool:
    """Whether the outcome is reported as something that happened or is going on."""
    if _UNREAL_OUTCOME.search(outcome):
        return False
    return bool(_REPORTED_OUTCOME.search(_CLAUSE_TAIL.sub("", outcome, count=1)))
