"""Names that people write in several ways: 川﨑 and 川崎; 茅ヶ崎, 茅ケ崎 and 茅が崎.

A post is only respelt, character by character. が and の are nearly always particles, so they stay
in the post, and whoever looks for a name looks for each of its `spellings`.
"""

import re
import unicodedata

# Each variant, then the usual form. Stored search entries hold the result, so a change here needs a
# migration like `posts.0017_respell_search_entries`.
_PAIRS = (
    "ヶケ ヵケ ゖけ ゕけ 﨑崎 嵜崎 碕崎 髙高 龍竜 竈釜 竃釜 檜桧 澤沢 檮梼 濱浜 濵浜 嶋島 嶌島 "
    "邊辺 邉辺 齋斎 齊斉 國国 廣広 條条 舘館 冨富 德徳 瀧滝 櫻桜 萬万 會会 縣県 區区 驛駅 薮藪 "
    "篭籠 曾曽 渕淵 嶽岳 峯峰 諌諫 鰺鯵 﨔欅 桒桑 栁柳 𠮷吉 槇槙 惠恵 眞真 榮栄 豐豊 壽寿 與与 "
    "龜亀 鹽塩 藏蔵 寶宝 圓円 關関 黑黒 綠緑 橫横 瀨瀬 蘆芦 頸頚 鴬鶯 驒騨 禰祢 蠣蛎 麴麹 礪砺 "
    "鄕郷 莊荘 彌弥 巖巌 淸清 藝芸 餠餅 "
)
_USUAL = {pair[0]: pair[1] for pair in _PAIRS.split()}
_VARIANT = re.compile(f"[{''.join(_USUAL)}]")

# Only before the words for land that end such names. 関が原 alone would be found in 機関が原因.
_KE = re.compile(
    r"(?<=\w)[ケが](?=[丘岡谷崎瀬島沢浦浜峰嶺岳根関窪淵洞里宿森池枝]|原[^\s因発])"
    r"|(?<=\w\w)[ケが](?=原(?!\S))"
)
_NO = re.compile(r"(?<=[一-鿿々])[ノの之](?=[一-鿿])")


def respell(normalised: str) -> str:
    """With the usual form of each character. The length stays, so offsets still hold."""
    return _VARIANT.sub(lambda variant: _USUAL[variant[0]], normalised)  # faster than `translate`


def spellings(normalised: str) -> list[str]:
    """The forms that a word can have in a respelt text, its own first."""
    word = respell(normalised)
    joints = "ノの之" if {"ノ", "之"}.intersection(_NO.findall(word)) else "ノの"
    others = (_NO.sub(no, _KE.sub(ke, word)) for ke in "ケが" for no in joints)
    return list(dict.fromkeys([word, *others]))


def spelling(name: str) -> str:
    """A key that all the spellings of a name share."""
    return _NO.sub("ノ", _KE.sub("ケ", respell(unicodedata.normalize("NFKC", name).lower())))
