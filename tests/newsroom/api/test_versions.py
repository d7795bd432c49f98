from newsroom.versions.active import active_model
from newsroom.versions.models import Version
from newsroom.versions.storage import store_version


def test_an_admin_promotes_and_rolls_back_one_step(api, api_for, admin, tiny_starter):
    admin_api = api_for(admin)
    [starter] = admin_api.walk("models/")
    newer = store_version(tiny_starter, Version.Origin.ADDED)
    assert api.get("models/active/").json()["id"] == starter["id"]

    assert admin_api.post(f"models/{newer.pk}/promote/").json()["id"] == newer.pk
    assert active_model().version_id == newer.pk
    assert admin_api.post(f"models/{newer.pk}/roll-back/").json()["id"] == starter["id"]
    assert admin_api.post(f"models/{newer.pk}/roll-back/").status_code == 409
