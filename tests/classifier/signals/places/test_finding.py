import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.signals.places.finding import MAX_PLACES, find_places
from classifier.signals.places.gazetteer import Gazetteer
from classifier.signals.places.place import Place, PlaceKind, Site, distance_km

NAKANO = (35.706, 139.666)
FUCHU_IN_HIROSHIMA = (34.57, 133.24)


@pytest.fixture(scope="module")
def with_stations():
    return Gazetteer(
        [Site("品川区", "東京都", 35.6, 139.73)],
        [
            Site("星見台", "北星鉄道/北星線", 43.06, 141.35),
            Site("星見台", "南風電鉄/南風線", 33.59, 130.41),
            Site("潮風台", "南風電鉄/南風線", 33.61, 130.43),
            Site("潮風台", "南風電鉄/岬線", 33.611, 130.431),
            Site("田中", "南風電鉄/南風線", 33.6, 130.42),
        ],
    )


@pytest.mark.parametrize(
    ("text", "name", "kind", "prefecture"),
    [
        ("千葉県で停電", "千葉県", "prefecture", "千葉県"),
        ("大分で地震", "大分県", "prefecture", "大分県"),
        ("前橋ですごい雹", "前橋市", "municipality", "群馬県"),
        ("相馬です。また揺れました", "相馬市", "municipality", "福島県"),
        ("小山で停電", "小山市", "municipality", "栃木県"),
        ("八王子市民だけど揺れた", "八王子市", "municipality", "東京都"),
        ("新宿で火事", "新宿", "neighbourhood", "東京都"),
        ("柏で火事", "柏市", "municipality", "千葉県"),
        ("東金市内は停電中", "東金市", "municipality", "千葉県"),
        ("周智郡森町で土砂崩れ", "森町", "municipality", "静岡県"),
        ("石川県輪島市河井町で家が倒れた", "河井町", "neighbourhood", "石川県"),
        ("中野駅の近くで火事", "中野駅", "station", "東京都"),
        ("市ケ谷で煙", "市ヶ谷", "neighbourhood", "東京都"),
        ("中央線止まってる", "中央線", "line", "東京都"),
        ("東名で事故", "東名高速道路", "road", ""),
        ("国道２４６号で事故", "国道246号", "road", ""),
        ("16号線が冠水", "国道16号", "road", ""),
        ("震源は長野県。こっちは群馬で揺れた", "群馬県", "prefecture", "群馬県"),
        ("多摩川が溢れそう", "多摩川", "river", ""),
        ("煙すごい #渋谷", "渋谷", "neighbourhood", "東京都"),
        ("広島県府中市で火事", "府中市", "municipality", "広島県"),
        ("京王線から見えた、府中で火事", "府中市", "municipality", "東京都"),
        ("大阪の中央区で火事", "大阪市中央区", "municipality", "大阪府"),
        ("長野県中野市で火事", "中野市", "municipality", "長野県"),
        ("東京の自由ヶ丘駅で火事", "自由が丘駅", "station", "東京都"),
        ("名古屋の自由が丘で火事", "自由ケ丘", "neighbourhood", "愛知県"),
        ("茅が崎で火事", "茅ヶ崎市", "municipality", "神奈川県"),
        ("保土が谷で火事", "横浜市保土ケ谷区", "municipality", "神奈川県"),
        ("紀ノ川市で火事", "紀の川市", "municipality", "和歌山県"),
        ("中の条町で火事", "中之条町", "municipality", "群馬県"),
        ("井ノ頭線が止まった", "井の頭線", "line", "東京都"),
        ("梼原町で火事", "檮原町", "municipality", "高知県"),
        ("塩竃市で火事", "塩竈市", "municipality", "宮城県"),
        ("髙松市で火事", "高松市", "municipality", "香川県"),
        ("福岡県那珂川町で火事", "那珂川市", "municipality", "福岡県"),
        ("栃木の那珂川町で火事", "那珂川町", "municipality", "栃木県"),
        ("篠山市で火事", "丹波篠山市", "municipality", "兵庫県"),
        ("輪島市門前町で家が倒れた", "門前町", "neighbourhood", "石川県"),
        ("仙台の親戚と連絡がつかない。こちらは船橋で停電", "船橋市", "municipality", "千葉県"),
    ],
)
def test_the_best_place_comes_first(text, name, kind, prefecture):
    best = find_places(text)[0]
    assert (best.name, best.kind, best.prefecture) == (name, kind, prefecture)


@pytest.mark.parametrize(
    "text",
    [
        "中野さんの家が火事だって",
        "山口くんと千葉さんが来た",
        "川崎選手が骨折",
        "宮崎駿の映画",
        "松本が事故った",
        "大津波警報が出た",
        "行方不明の人がいる",
        "今日は大分揺れた",
        "中央市場で火事",
        "東京電力に電話した",
        "宮城県沖で地震",
        "山の上で火事",
        "機関が原因で停電",
        "",
    ],
)
def test_people_things_and_the_open_sea_are_not_places(text):
    assert find_places(text) == ()


@pytest.mark.parametrize("spot", ["北口", "西口", "出口", "駅北", "北方", "河原", "工業団地"])
def test_a_spot_that_any_town_has_is_not_its_namesake_elsewhere(spot):
    [place] = find_places(f"中野駅の{spot}で火事")
    assert (place.name, place.prefecture) == ("中野駅", "東京都")


def test_an_everyday_name_is_a_place_in_an_address():
    [place] = find_places("甲府市北口で火事")
    assert (place.name, place.municipality) == ("北口", "甲府市")


@pytest.mark.parametrize("name", ["府中", "中央区"])
def test_an_ambiguous_name_gets_rivals_and_no_point(name):
    [place] = find_places(f"{name}で火事")
    assert (place.name, place.prefecture, place.point) == (name, "", None)
    assert "東京都" in place.prefectures
    assert len(place.prefectures) > 1


@pytest.mark.parametrize(
    ("text", "prefecture"),
    [
        ("福岡にいます。赤坂で火事", "福岡県"),
        ("青森県の潮風台駅で火事", "青森県"),
        ("沖縄県茅ヶ崎市で火事", "沖縄県"),
        ("札幌です。道下で火事", "北海道"),
        ("横浜の自由ヶ丘で火事", "神奈川県"),
    ],
)
def test_no_point_contradicts_the_other_places(with_stations, text, prefecture):
    assert {p.prefecture for p in find_places(text, with_stations) if p.point} == {prefecture}


def test_a_list_of_prefectures_is_not_an_address():
    assert {place.name for place in find_places("新潟、長野で揺れた")} == {"新潟県", "長野県"}


def test_only_a_short_route_has_a_point():
    [short], [long] = find_places("山手線が止まった"), find_places("東名で事故")
    assert distance_km(short.point, NAKANO) < 10
    assert short.reach_km < 10
    assert long.point is None
    assert "静岡県" in long.prefectures


def test_the_geotag_wins_and_settles_the_text():
    tag, named = find_places("府中で火事", geotag=FUCHU_IN_HIROSHIMA)
    assert (tag.kind, tag.point, tag.prefecture) == ("geotag", FUCHU_IN_HIROSHIMA, "広島県")
    assert (named.name, named.prefecture) == ("府中市", "広島県")


def test_a_geotag_abroad_has_no_prefecture():
    [tag] = find_places("火事だ", geotag=(48.86, 2.35))
    assert (tag.point, tag.prefectures) == ((48.86, 2.35), frozenset())


def test_loaded_files_add_stations_lines_and_positions(with_stations):
    [station] = find_places("潮風台駅で火事", with_stations)
    assert (station.kind, station.prefecture, station.point) == (
        "station",
        "福岡県",
        (33.61, 130.43),
    )
    assert find_places("南風線が止まった", with_stations)[0].prefecture == "福岡県"
    assert find_places("品川区で火事", with_stations)[0].point == (35.6, 139.73)


def test_a_line_settles_which_station_is_meant(with_stations):
    assert len(find_places("星見台駅で事故", with_stations)[0].rivals) == 2
    assert find_places("北星線の星見台駅で事故", with_stations)[0].prefecture == "北海道"


def test_a_station_that_is_a_surname_needs_the_wording_of_a_place(with_stations):
    assert find_places("田中が事故った", with_stations) == ()
    assert find_places("田中付近で事故", with_stations)[0].kind is PlaceKind.STATION


def test_spans_count_the_text_as_written():
    text = "ﾔﾊﾞｲ https://example.com/a 東京都中野区で火事"
    [place] = find_places(text)
    assert text[place.start : place.end] == "東京都中野区"


PIECES = [
    "府中",
    "駅",
    "東京都",
    "中央区",
    "で",
    "の",
    "ｶﾞ",
    "㍿",
    "\0",
    " ",
    "国道1号",
    "さん",
    "🔥",
]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=30).map("".join))
def test_any_text_gives_sound_places_that_survive_json(text):
    places = find_places(text)
    assert len(places) <= MAX_PLACES
    for place in places:
        assert 0 <= place.start < place.end <= len(text)
        assert Place.from_json(json.loads(json.dumps(place.to_json()))) == place


def test_an_address_never_gets_the_point_of_a_station_in_the_next_city():
    towns = [
        Site("大田区", "東京都", 35.561, 139.716),
        Site("川崎市川崎区", "神奈川県", 35.53, 139.704),
    ]
    gazetteer = Gazetteer(towns, [Site("千鳥町", "東急電鉄/池上線", 35.573, 139.691)])
    [place] = find_places("川崎市川崎区千鳥町で火事", gazetteer)
    assert place.point == (35.53, 139.704)
