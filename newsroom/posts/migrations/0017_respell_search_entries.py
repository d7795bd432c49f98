"""Stored posts are found by the usual form of a variant character, as new ones are."""

from typing import Any

from django.db import migrations

BATCH_SIZE = 2_000
VARIANTS = (
    "ゖゕ﨑嵜碕髙龍竈竃檜澤檮濱濵嶋嶌邊邉齋齊國廣條舘冨德瀧櫻萬會縣區驛薮篭曾渕嶽峯諌鰺﨔桒栁"
    "𠮷槇惠眞榮豐壽與龜鹽藏寶圓關黑綠橫瀨蘆頸鴬驒禰蠣麴礪鄕莊彌巖淸藝餠"
)
USUAL = (
    "けけ崎崎崎高竜釜釜桧沢梼浜浜島島辺辺斎斉国広条館富徳滝桜万会県区駅藪籠曽淵岳峰諫鯵欅桑柳"
    "吉槙恵真栄豊寿与亀塩蔵宝円関黒緑横瀬芦頚鶯騨祢蛎麹砺郷荘弥巌清芸餅"
)


def respell(apps: Any, schema_editor: Any) -> None:
    model, table = apps.get_model("posts", "SearchEntry"), str.maketrans(VARIANTS, USUAL)
    entries = model.objects.using(schema_editor.connection.alias)
    rows, last = entries.order_by("post_id").values_list("post_id", "terms"), 0
    while batch := list(rows.filter(post_id__gt=last)[:BATCH_SIZE]):
        changed = {id: new for id, terms in batch if (new := terms.translate(table)) != terms}
        # SQLite's index follows deletions and insertions, but no update.
        entries.filter(post_id__in=changed).delete()
        entries.bulk_create(model(post_id=id, terms=terms) for id, terms in changed.items())
        last = batch[-1][0]


class Migration(migrations.Migration):
    dependencies = [("posts", "0016_author_index")]
    operations = [migrations.RunPython(respell, migrations.RunPython.noop)]
