"""Whether a post denies or doubts an incident."""

from classifier.signals.speaker.patterns import INCIDENT, any_of

_IN_AN_INCIDENT = any_of(INCIDENT, "救急車|搬送|衝突|水没|中州")
_DENIAL = any_of(
    r"デマ(?![ンーゴ])|(?<![ァ-ヶ])ガセ|誤報|誤情報|偽情報|虚偽|フェイク|捏造|流言|誤作動|事実無根|事実(?:では|は)(?:な|あり|確認)",
    r"(?:画像|写真|動画|映像)…(?:合成|コラ(?![ボム])|生成ai|ai(?:生成|で|画|だ|っぽ|じゃ)|加工|使い回し|過去の|昔の|[年月]前の|別の|海外の|偽物)",
)
_DOUBT = any_of(
    r"嘘(?:です|だった|情報|らしい|っぽ|くさ|つ)|ウソ(?:です|だった|情報)|(?:本当|ほんと|ホント|ほんま)(?:なの|か[なよ?]|に…(?:の\?|のか))",
    r"ソース(?:は|どこ|が?な[いし]|不明)|信憑性|真偽|(?:情報|話|投稿|ツイート)…(?:怪し|あやし|疑わし|間違|誤り)",
    r"勘違い(?:でした|だった)|見間違|訂正",
    r"(?<!対岸の)(?:火事|火災|事故|事件|爆発)(?:じゃ|では)(?:な[くか]|ないです|ないよ|ありません)",
    r"なんて…(?:起きて|して|出て|なって)(?:い?な|いませ|ませ)|(?:けど|が)…(?:何も起きて|そんな(?:事実|こと|様子))",
)
_RUMOURED = any_of(INCIDENT, "拡散|画像|写真|動画|投稿|ツイート|情報|噂")
_NOT_DENIED = any_of(
    r"(?:デマ|ガセ|誤報|フェイク)(?:じゃ|では)(?:な[いくか]|ありませ)|(?:デマ|誤報)(?:であって|だったら|ならい|かと思った)"
)


def denies(post: str) -> bool:
    disputed = (_DENIAL.search(post) and _RUMOURED.search(post)) or (
        _IN_AN_INCIDENT.search(post) and _DOUBT.search(post)
    )
    return bool(disputed) and not _NOT_DENIED.search(post)
