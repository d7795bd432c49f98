"""From bulletins to events."""

from contextlib import suppress
from io import StringIO
from itertools import permutations

import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from newsroom.official.in_force import areas_in_force
from newsroom.official.intensities import strongest_areas
from newsroom.official.models import Area, Bulletin, Intensity, OfficialEvent
from newsroom.official.parsing import UnreadableXml, parse_bulletin, read_file_name
from newsroom.ops.retention import remove_expired_rows
from newsroom.posts.models import Post
from tests import jma_bulletins as jma
from tests.jma_bulletins import AOI, FUCHU, KURE, SHIMADA, YAIZU, ago, deliver

pytestmark = pytest.mark.django_db


def intensities(event):
    return {name: area.intensity for (_, name), area in strongest_areas([event]).items()}


def in_force():
    return set(areas_in_force().values_list("prefecture", "municipality", "level"))


def test_a_quakes_bulletins_make_one_record_in_any_order_even_if_its_id_changes():
    at = ago(10)
    bulletins = [
        jma.first_intensities(at, "4", id="first"),
        jma.quake(at, {YAIZU: "4", AOI: "2"}),
        jma.quake(at, {YAIZU: "3", AOI: "2"}, magnitude="Ｍ４．８", info="訂正"),
    ]
    for order in permutations(bulletins):
        OfficialEvent.objects.all().delete()
        deliver(*order)
        event = OfficialEvent.objects.get()
        assert event.name == "Earthquake, 駿河湾, intensity 3, M4.8"
        assert (event.occurred_at, event.lat, event.lon, event.depth_km) == (at, 34.8, 138.5, 20)
        assert intensities(event) == {"焼津市": 3, "静岡市葵区": 2}


def test_two_quakes_in_one_minute_stay_apart():
    at = ago(5)
    deliver(jma.first_intensities(at, "3"), jma.quake(at, {KURE: "2"}, id="Q2", epicentre="安芸灘"))
    deliver(jma.quake(at, {KURE: "1"}, id="Q3", epicentre="安芸灘"))
    assert OfficialEvent.objects.count() == 3


def test_a_meter_that_has_not_reported_counts_as_strong_shaking():
    event = deliver(jma.quake(ago(5), {YAIZU: "4", SHIMADA: None}))
    assert intensities(event) == {"島田市": Intensity.FIVE_LOWER, "焼津市": 4}
    assert Area.objects.get(estimated=True).name == "島田市"


@pytest.mark.parametrize("status", ["訓練", "試験", ""])
def test_a_drill_or_test_changes_nothing(status):
    at = ago(5)
    deliver(jma.quake(at, {YAIZU: "2"}), jma.quake(at, {YAIZU: "7"}, status=status))
    assert OfficialEvent.objects.get().intensity == 2


def test_a_cancellation_withdraws_only_its_own_kind_of_bulletin():
    at = ago(5)
    deliver(jma.quake(at, {YAIZU: "4"}), jma.tsunami(at, {"東京湾内湾": "津波警報"}))
    assert in_force() == {(name, "", 4) for name in ("千葉県", "東京都", "神奈川県")}
    event = deliver(jma.bulletin("VTSE41", id="Q1", info="取消"))
    assert (event.cancelled, event.intensity, in_force()) == (False, 4, set())
    assert deliver(jma.bulletin("VXSE53", id="Q1", info="取消")).cancelled


def test_warnings_count_from_level_3_until_they_are_lifted_or_too_old():
    deliver(jma.warning({KURE: "レベル４大雨危険警報", FUCHU: "レベル２大雨注意報"}))
    deliver(jma.warning({YAIZU: "暴風特別警報", AOI: "強風注意報"}, code="VPWW58"))
    deliver(jma.warning({SHIMADA: "大雪警報"}, code="VPWW60", issued=ago(4 * 24 * 60)))
    assert in_force() == {("広島県", "呉市", 4), ("静岡県", "焼津市", 5)}
    deliver(jma.warning({KURE: "レベル４大雨危険警報", FUCHU: "レベル３大雨警報"}, lifted=[KURE]))
    assert in_force() == {("広島県", "府中市", 3), ("静岡県", "焼津市", 5)}


def test_floods_record_rain_and_tornadoes_are_warnings_too():
    deliver(jma.flood("41"), jma.record_rain(("中部", "220010")), jma.record_rain(AOI))
    deliver(jma.warning({YAIZU: "竜巻注意情報"}, code="VPHW51"))
    others = {("静岡県", "静岡市葵区", 4), ("静岡県", "焼津市", 3)}
    assert in_force() == {("広島県", "呉市", 4), *others}
    deliver(jma.flood("22"))
    assert in_force() == others


def test_retention_drops_old_drills_and_replaced_warnings():
    quakes = [jma.quake(ago(5), {YAIZU: "1"}, status=status) for status in ("通常", "通常", "訓練")]
    warnings = [jma.warning({KURE: "暴風警報"}) for _ in range(2)]
    deliver(*quakes, *warnings)
    Bulletin.objects.update(received_at=ago(31 * 24 * 60))
    list(remove_expired_rows())
    kept = {name for name, _ in (*quakes[:2], warnings[1])}
    assert set(Bulletin.objects.values_list("file", flat=True)) == kept


def test_jmas_words_are_shown_unaltered_with_credit_and_are_no_post(editor, client_for):
    event = deliver(jma.quake(ago(5), {YAIZU: "2"}))
    page = client_for(editor).get(event.get_absolute_url()).text
    assert "第１報　＜試作＞ &lt;b&gt;です。" in page
    assert "Source: Japan Meteorological Agency" in page
    assert event.name in client_for(editor).get("/official/").text
    assert not Post.objects.exists()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_a_bulletin_with_any_value_replaced_is_read_or_refused(data):
    makers = [lambda: jma.quake(ago(1), {AOI: "5+"}), lambda: jma.flood("30")]
    name, xml = data.draw(st.sampled_from(makers))()
    parts = xml.split(">")
    at = data.draw(st.integers(0, len(parts) - 2))
    value = data.draw(st.sampled_from(["", "²", "9" * 50, "0001-01-01T00:00:00+09:00", "&x;"]))
    parts[at] = value + "<" + parts[at].partition("<")[2]
    with suppress(UnreadableXml):
        parsed = parse_bulletin(read_file_name(name), ">".join(parts).encode())
        assert parsed is None or parsed.bulletin.issued_at.year > 2000


def load(files):
    call_command("load_bulletins", *map(str, files), stdout=(out := StringIO()))
    return out.getvalue().strip()


def test_files_can_be_loaded_again(tmp_path):
    name, xml = jma.eruption(ago(5))
    (tmp_path / name).write_text(xml)
    assert load([tmp_path / name] * 2) == "1 stored, 1 known already"
    assert OfficialEvent.objects.get().name == "Eruption, 試作岳"


def test_the_agencys_own_bulletins(shared_data):
    files = sorted((shared_data / "files" / "jma").glob("*.xml"))
    assert load(files) == "22 stored, 1 left out as a drill or test"
    happened = OfficialEvent.objects.filter(kind="quake", cancelled=False).order_by("occurred_at")
    assert [event.intensity for event in happened] == [Intensity.SEVEN, 3, 4, None, None]
    assert [event.level for event in happened] == [5, None, None, None, None]
    assert intensities(happened[0])["栗原市"] == Intensity.SEVEN
    assert OfficialEvent.objects.get(kind="eruption").cancelled
    assert not Area.objects.filter(prefecture="").exists()
    warnings = Bulletin.objects.filter(areas__level__isnull=False).values_list("code", flat=True)
    assert set(warnings) == {"VTSE41", "VPWW55", "VPWW56", "VXKOii", "VPBS50", "VPHW51"}
