"""Whether someone is trapped, injured or calling for rescue."""

import regex

from classifier.signals.speaker.patterns import INCIDENT, any_of

_PERSON = (
    "人|名|子供|子ども|こども|子|男性|女性|父|母|両親|夫|妻|嫁|旦那|娘|兄|姉|弟|妹|孫|家族|"
    "さん|ちゃん|誰か|だれか|運転手|者|員|客|住民|同僚|友達|連れ|年寄り|[小中高]学?[校学]生|児|ランナー"
)
_HEAVY = "瓦礫|がれき|ガレキ|土砂|雪崩|家具|タンス|たんす|箪笥|柱|梁|屋根|天井|塀|機械|重機|鉄骨"

# These are cut out first, since they would read as peril.
_HARMLESS = any_of(
    r"(?:電車|列車|新幹線|地下鉄|バス|車内|車両|駅|改札|トイレ)(?:の中|内)?[にで]?…閉じ[込こ]め",
    r"(?:車|バイク|荷物|道具|商品|物置|倉庫|全部)(?:[がはも]|だけ)?"
    r"(?:(?<=[がはも])[^。!?、 人]{0,6}の)?下敷き",
    r"(?:蚊|虫|ブヨ|クラゲ|タイヤ|とどめ|釘)…刺され|(?:人の波|人混み|人波|雰囲気)に…流され",
    r"(?:線|電車|鉄|急|jr|メトロ|ライン|電波|回線|wi-?fi|スマホ)[がも]?息[をも]?して",
    r"(?:駐車場|アンダーパス|ハウス|地下道)[がはも]?…まで(?:水|浸)|まで水を|[足手]首まで|鼻血|煙草|[禁喫]煙",
    r"(?:軽い|軽く|かすり|ちょっと|少し)(?:けが|ケガ|怪我|やけど|火傷)|(?:骨折|やけど|火傷)だけで",
    r"(?:けが|ケガ|怪我)(?:人|をした人)?(?:の話|や[^。]{0,6}?)は(?:聞いて|あり)|沿線の?火[災事]",
    r"(?<![がも])電車に(?:轢|ひ)かれま|(?:道|ホーム|会場|駅)(?:まで|[がは])(?:人で)?埋ま|(?:自販機|看板|電柱|自転車|木)倒れ",
)
_PERIL = any_of(
    r"生き埋め|下敷き|心肺停止|心臓マッサージ|心マ|人工呼吸|電気ショック|aed|逃げ遅れ|滑落|遭難(?:し|中)|宙[づ吊]り",
    r"意識(?:が|も|は)?(?:な[いくし]|無[いくし]|不明|ありませ|もうろう|朦朧|戻ら|薄)|(?:息|呼吸)[をもが]?(?:して(?:い?な|いませ|ませ|へん)|止ま)",
    r"呼びかけ…(?:返事|反応|応答)[がも]?(?:な|無|あり?ませ|しな)|声…かけ…反応[がも]?(?:な|薄)",
    rf"(?:挟まれ|はさまれ|埋[まも]|巻き込まれ)(?<=(?:{_HEAVY}|車|トラック|棚|ドア)(?:の下|の間)?に.{{2,7}})",
    r"挟ま(?<=[足脚腕体頭][がを]?挟ま)|瓦礫の(?:下|中)|がれきの(?:下|中)",
    r"閉じ[込こ]め(?<=(?:家|建物|中|車|エレベーター?|トンネル|部屋|階|地下|倉庫)内?[にで]閉じ.め)|エレベーター?(?:の中)?から出ら?れ",
    r"落ちた[人子](?<=[川海池沢崖穴路]に落ちた.)|(?:刺され|流され|倒れて(?:い?る)|動かない|取り残され)た?(?:人|子)(?!形)",
    r"溺れ|おぼれ|はねられ|[撥跳]ねられ|轢かれ|ひかれ(?<=[車ク]にひかれ)|流され(?<=(?:沖に|車ごと)流され)|切りつけられ",
    r"血(?:だらけ|まみれ|を?流し|[がも]?止ま(?:らな|らん|らへ|りませ)|だまり)|頭から(?:血|出血)|大量(?:に|の)?出血|出血(?:が|して|多量)|流血|重[傷体]",
    r"(?:屋根|屋上|中[州洲]|[2二]階|車の上|ベランダ)(?:の上)?[にで]…(?:取り残され|助け)|屋根の上(?:に|で)(?:(?:い|居)ます|避難|逃げ|待)",
    r"(?:首|胸|肩|[2二]階|天井)(?:の高さ|近く|あたり|くらい)?まで(?:水|浸)|水が(?:もう)?(?:首|胸|肩|[2二]階|天井)|孤立して(?!い?た)",
    r"救助(?:を|が|は)?(?:要請|お願い|求|待|必要|呼|まだ|来(?:な|ませ|て)|きて|こな|して)|#救助|#sos",
    r"(?:助|たす)け(?:を|が)?(?:待|求め|呼[んび]|来な|来ませ)",
    r"(?:助|たす)けて[!」 ]*(?:って|と|という|の)…(?:声|叫)",
    r"(?:中|下)に(?:まだ)?(?:人|誰か)が?(?:まだ)?(?:残|いるはず)|(?:人|子|運転手)が(?:まだ)?中に(?:残|まだ)",
    rf"(?:まだ(?:家の)?中に|中にまだ)…(?:{_PERSON})が|感電|火が迫",
)
# These count only if they are said of a person.
_BEFALLS = any_of(
    r"倒れ(?:て(?!き)|た(?![家棚木電])|と[るっ]|、)|流され|刺され|撃たれ|噛まれ|熊に襲われ|クマに襲われ|挟ま",
    r"転落|閉じ[込こ]め|埋ま|取り残され|ぐったり|うずくま|けいれん|痙攣|行方不明|投げ出され|火だるま|浮いてこ[なず]|直撃",
    r"落ち(?<=(?:川|海|池|沢|崖|穴|用水路|線路|ホーム|屋根|階段|足場|隙間)(?:に|から)落ち)",
    r"しがみつ(?<=[岩木柱根]にしがみつ)|下に(?<=(?:車|トラック)の下に)",
)
_OF_A_PERSON = any_of(rf"(?<=(?:{_PERSON})(?:[がも、 ][^。!?が]{{0,12}}|に(?=直撃))?)")
_CALL = any_of(
    r"(?:助|たす)けて(?![あるたい]|くれ[たてるな]|くださ[っり]|もら|頂|やっ)|タスケテ|(?:助|たす)けに[来き]て|#救助|sos",
    r"救[助出](?:を)?(?:お願い|おねがい|願い|求む|頼む|要請(?:します|です|[】 !]|$))",
    r"救[助出](?:して(?:くだ|下)|に来て)",
    r"(?:誰|だれ|どなた)か…(?:来て|きて|掘って|通報(?!し[たて][るたか]?[るかよ])|119)|(?:ボート|ヘリ|救急車|消防)を?(?:お願い|呼んで(?:くだ|下))",
    r"119(?:番)?[がにもは]?…(?:つなが|繋が|通じ)(?:らな|りませ|な|ませ|らん)",
)
_STUCK = any_of(
    r"(?:動け|うごけ|出ら?れ|でられ|逃げら?れ|にげられ|出てこら?れ|脱出でき)(?:な|ませ|ん|へん|ね|ず)",
    r"息が(?:でき|苦し)|身動き|(?:ドア|扉|戸)[がも]開(?:かな|かん|きませ)",
)
# What kills, as against what only strands.
_DANGER = any_of(
    r"火[がの]|炎|煙|津波|つなみ|ツナミ|浸水|水没|濁流|(?:周り|まわり)…水|水[がは](?:どんどん|もう|家に)?(?:入って|上が|増え|迫|来て|きて|引か)",
    r"(?:腰|膝上)まで|倒壊|(?:家|いえ|階|屋根|天井|建物|アパート|納屋)[がも]?(?:潰れ|つぶれ|崩れ|くずれ|落ち|傾)",
    r"瓦礫|がれき|土砂[がに]|挟まれ|はさまれ|閉じ[込こ]め|倒れた(?:家|棚|タンス)|出血|骨折|[足脚骨]が?折れ|雪山|(?:ドア|扉)が(?:ゆが|歪)",
    r"(?:車|階)[がも]?(?:雪で)?埋ま|(?:刃物|包丁|ナイフ)を?持っ[たて]",
)
_THREAT = any_of(r"火事|火災|燃え|刃物|包丁|ナイフ|土砂|崩れ|流され|取り残され|襲われ|殴られ|埋ま")
_HELD_UP = any_of(r"電車|列車|新幹線|運転見合わせ|渋滞|通行止|遅延|遅刻|規制")
_HARM = any_of(
    r"負傷|(?:けが|ケガ|怪我)(?:人|を?し[たてま])|大(?:けが|ケガ|怪我|やけど|火傷)|骨折し|やけどし|火傷し"
)
_CAUSE = any_of(
    INCIDENT, "救急|搬送|衝突|追突|横転|水没|突風|竜巻|落ちて|倒れ|将棋倒し|突っ込|襲われ|車"
)

_NOT_SO = any_of(
    r"(?:者|人)?(?:は|も|が|など|等)?(?:[い居]?な[いくかし]|無[いくかし]|[い居]?ません|ありません|おらず|ゼロ|出てい?[なま])",
    r"[^。、 ]{0,6}?(?:たら(?!し)|場合|ないよう|なくて|ずに|ところだった|"
    r"そうになっ|かと思|と思っ|夢|[りれ]かけ|気分)",
    r"そう(?!です|だ)|かけ|る(?:かと|前に)",
)
# A whole noun phrase may part an injury from its denial: 負傷した人は一人もいない.
_NO_ONE = any_of(
    r"(?:[さし]れ?[たて]|い?る|り|者|人|方|もの|ひと|等|とか|"
    r"なんか|など|と?いった|の|[はもがやと、・ ]|"
    r"様子|特に|[一1]人|ひとり|誰|だれ|全く|まったく|今の(?:ところ|所)|幸いに?|大きな|"
    r"被害|損傷|死者|病人|物損|事故|火[災事]|情報){0,9}"
    r"(?:(?:出て|でて|確認されて|[出でい居し])?(?:い?な[いくかしさ]|無[いくかしさ]|い?ま?せん|ず)|"
    r"あ?りません|お(?:らず|らん|りません)|ゼロ|0|皆無|へん|ね[えが])"
)
_OVER = any_of(
    r"(?:救助|救出|助け出)され(?:まし)?た|助か(?:りました|った)|無事(?:救|に救|保護)|解決(?:済|しま)|訓練|講習"
)
_NOT_OVER = any_of(r"まだ|残[っさ]|もう[一1]人")
_UNREAL = any_of(
    r"(?:ドラマ|映画(?!館)|アニメ(?!イト)|漫画(?!喫)|ゲーム(?!セン)|小説)(?!みたい|のよう|じゃな|かと)",
    r"夢(?:を|で|だ|見)|[\d一二三四五六七八九十]年前|あの日",
)

# Without the model's word, a call must be in earnest: no joke, no chore, and nobody's comment.
_IN_JEST = any_of(
    r"(?<![a-z])w+(?![a-z])|笑|草(?![津加むの])|クレメンス|ンゴ|ワイ(?![ァ-ヶ])|してないの|[♪♬♡]|[😂🤣😇]|比喩",
    r"仕事[がにので](?!中)|課題|宿題|レポート|書類|メール|締め?切|〆切|納期|残業|案件|上司|会議|原稿|テスト|試験|バグ|サーバ|炎上",
    r"推し|尊[いす]|沼(?<![一-鿿]沼)|ガチャ|課金|財布|家計|借金|布団|こたつ|コタツ|洗濯物|押し?入れ|クローゼット|積読|前髪|メイク",
    r"(?:情報|通知|感情|涙)の(?:津波|洪水|雪崩)|すぎて|花粉|鼻水|[猫犬](?:の下|に|が乗)|マイクラ|ボス|ダンジョン|クエスト|ログイン|全ロス|ルンバ|腹筋|語彙|情緒|メンタル|筋肉痛",
)
_AT_A_REMOVE = any_of(
    r"ように(?:[。! ]|$|祈)|ましょう|(?:とき|時|場合|際)は|たら(?!し)|なら(?!な)",
    r"という(?:投稿|ツイート)|コピペ|インプレ",
    r"「[^」]{0,20}(?:助|たす)けて|によると|によりますと|ニュース|速報|思い出|当時|被災(?:地|者)[のをに]|てほしい",
)
_ADDRESS = any_of(r"丁目|番地|[市区町村][^。、 ]{0,8}\d+-\d")
_BURIED = any_of(r"生き埋め|下敷き|閉じ[込こ]め|取り残され|(?:瓦礫|がれき)の[下中]")
_SOMEONE = any_of(_PERSON, r"[市区町村]|地震|足|男|出られ|動け|屋根|津波|ツナミ|水が")


def tells_of_peril(post: str) -> bool:
    """Of a post that is known to be about a real incident."""
    # The first look only spares most posts the cutting.
    return _is_in_peril(post) and _is_in_peril(_HARMLESS.sub("。", post)) and _is_current(post)


def calls_for_rescue(post: str) -> bool:
    """Of any post: it asks for help or gives an address, names the danger, and is in earnest."""
    if not may_call(post) or not is_in_earnest(post):
        return False
    post = _HARMLESS.sub("。", post)
    if _CALL.search(post):
        stuck = _STUCK.search(post)
        dire = _DANGER.search(post) and (stuck or _SOMEONE.search(post))
        dire = dire or (stuck and _THREAT.search(post))
        named = _names_peril(post) and _SOMEONE.search(post)
        return bool(named or (dire and not _HELD_UP.search(post))) and _is_current(post)
    return _affirmed(_BURIED, post, _NOT_SO) and _is_current(post)  # at the address that it gives


def is_in_earnest(post: str) -> bool:
    return not (_IN_JEST.search(post) or _AT_A_REMOVE.search(post))


def may_call(post: str) -> bool:
    return bool(_CALL.search(post) or _ADDRESS.search(post))


def _is_in_peril(post: str) -> bool:
    if _names_peril(post):
        return True
    if _affirmed(_HARM, post, _NOT_SO, _NO_ONE) and _CAUSE.search(post):
        return True
    calls = _CALL.search(post)
    if not (calls or _STUCK.search(post)) or _HELD_UP.search(post):
        return False
    return bool(_DANGER.search(post) or (calls and _THREAT.search(post)))


def _names_peril(post: str) -> bool:
    befell = (found for found in _BEFALLS.finditer(post) if _OF_A_PERSON.match(post, found.start()))
    return _affirmed(_PERIL, post, _NOT_SO) or any(not _NOT_SO.match(post, f.end()) for f in befell)


def _is_current(post: str) -> bool:
    over = _OVER.search(post) and not _NOT_OVER.search(post)
    return not (over or _UNREAL.search(post))


def _affirmed(words: regex.Pattern[str], post: str, *denials: regex.Pattern[str]) -> bool:
    ends = (found.end() for found in words.finditer(post))
    return any(not any(denial.match(post, end) for denial in denials) for end in ends)
