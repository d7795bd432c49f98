import io
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from newsroom.places.loading import PlaceFileError, load_files
from newsroom.places.models import PlaceFile

TOWNS = "pid,pref,city,lat,lng\n13,東京都,品川区,35.6,139.73\n1,北海道,札幌市 北区,43.09,141.34\n"
STATIONS = "body,suffix,hypernym,latitude,longitude\n潮風台,駅/,南風電鉄/南風線,33.61,130.43\n"


@pytest.fixture
def publisher(tmp_path, settings):
    """Serves the files in the folder that it returns."""
    (tmp_path / "towns.csv").write_text(TOWNS, "utf-8-sig")
    (tmp_path / "stations.csv").write_text(STATIONS, "utf-8")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}"
        settings.PLACE_FILE_URLS = [f"{root}/towns.csv", f"{root}/stations.csv"]
        yield tmp_path
        server.shutdown()


def load(text, encoding="utf-8"):
    return load_files([("copy.csv", io.BytesIO(text.encode(encoding)))])


def counts():
    return dict(PlaceFile.objects.values_list("kind", "count"))


def test_one_button_loads_both_files(admin, client_for, publisher):
    page = client_for(admin).post("/places/fetch/", follow=True)
    assert "Stations: 1 loaded." in page.text
    assert counts() == {"municipalities": 2, "stations": 1}


def test_a_failed_download_changes_nothing(admin, client_for, publisher):
    (publisher / "stations.csv").unlink()
    page = client_for(admin).post("/places/fetch/", follow=True)
    assert "stations.csv answered HTTP 404" in page.text
    assert counts() == {}


def test_an_upload_is_recognised_by_its_header_and_can_be_removed(admin, client_for):
    client = client_for(admin)
    client.post("/places/upload/", {"files": SimpleUploadedFile("a.csv", STATIONS.encode())})
    assert counts() == {"stations": 1}
    client.post("/places/stations/remove/")
    assert counts() == {}


@pytest.mark.parametrize("path", ["", "fetch/", "upload/", "stations/remove/"])
def test_only_an_admin_may(team_lead, client_for, path):
    client = client_for(team_lead)
    assert (client.post if path else client.get)(f"/places/{path}").status_code == 403


def test_a_copy_saved_by_excel_reads_the_same(db):
    [clean] = load(TOWNS)
    [saved] = load("自治体一覧\r\n\r\n" + TOWNS.replace(",", "\t").replace("\n", "\r\n"), "cp932")
    assert saved.sites == clean.sites
    assert clean.sites[1] == ("札幌市北区", "北海道", 43.09, 141.34)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<html>Moved</html>", "No header has the columns city, pref, lat, lng"),
        (TOWNS.splitlines()[0], "must have 1 to 50,000 rows"),
        (TOWNS.replace("35.6,139.73", "139.73,35.6"), 'Row 2: "139.73" is not a number from 20'),
        (TOWNS.replace("43.09", "nan"), 'Row 3: "nan" is not a number'),
        (TOWNS.replace("東京都", "Tokyo"), "Row 2: Tokyo is not a prefecture"),
        (TOWNS.replace("品川区", ""), "Row 2: a name is empty"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_the_last_one_stays(db, text, cause):
    load(TOWNS)
    with pytest.raises(PlaceFileError, match=cause):
        load(text)
    assert counts() == {"municipalities": 2}


def test_a_worker_takes_up_a_loaded_file_and_stores_what_it_finds(make_post, score_waiting):
    text = "潮風台駅で火事、逃げ遅れた人が見える"
    before = make_post(text)
    score_waiting()
    load(STATIONS)
    after, tagged = make_post(text), make_post(text, lat=35.706, lon=139.666)
    score_waiting()
    for post in (before, after, tagged):
        post.refresh_from_db()
    assert "福岡県" not in [place.prefecture for place in before.found_places]
    assert after.found_places[0].point == (33.61, 130.43)
    assert (after.stance, after.life_at_risk, after.denies) == ("sees", True, False)
    assert [place.kind for place in tagged.found_places] == ["geotag", "station"]


def test_score_gives_the_fixed_keys_and_uses_loaded_files(db, tmp_path):
    (tmp_path / "stations.csv").write_text(STATIONS, "utf-8")
    call_command("load_places", tmp_path / "stations.csv", stdout=io.StringIO())
    posts = tmp_path / "posts.jsonl"
    posts.write_text('{"text": "潮風台駅で火事"}\n{"text": "府中で火事"}\n', "utf-8")
    call_command("score", posts, stdout=(out := io.StringIO()))
    [station], [unsure] = (json.loads(line)["places"] for line in out.getvalue().splitlines())
    keys = ("name", "prefecture", "lat", "lon")
    assert [station[key] for key in keys] == ["潮風台駅", "福岡県", 33.61, 130.43]
    assert [unsure[key] for key in keys] == ["府中", None, None, None]


def test_the_publishers_own_files_load(db, shared_data):
    names = ("localgovjp-utf8.csv", "ksj-station-N02.csv")
    call_command(
        "load_places", *(shared_data / "reference" / n for n in names), stdout=io.StringIO()
    )
    assert counts() == {"municipalities": 1916, "stations": 10191}
