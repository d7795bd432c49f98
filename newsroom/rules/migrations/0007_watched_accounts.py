import django.db.models.functions.text
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# On X. From here on they are the desk's own to change.
STARTER_ACCOUNTS = {
    "official": {
        "Kantei_Saigai": "首相官邸（災害・危機管理情報）",
        "CAO_BOUSAI": "内閣府防災",
        "JMA_kishou": "気象庁",
        "JMA_bousai": "気象庁防災情報",
        "FDMA_JAPAN": "総務省消防庁",
        "MLIT_JAPAN": "国土交通省",
        "JCG_koho": "海上保安庁",
        "Tokyo_Fire_D": "東京消防庁",
        "tokyo_bousai": "東京都防災",
        "MPD_bousai": "警視庁災害対策課",
    },
    "outlet": {
        "nhk_news": "NHKニュース",
        "kyodo_official": "共同通信",
        "jijicom": "時事通信",
        "asahi": "朝日新聞",
        "mainichi": "毎日新聞",
        "Yomiuri_Online": "読売新聞",
        "nikkei": "日本経済新聞",
        "Sankei_news": "産経新聞",
    },
}


def add_starter_accounts(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    WatchedAccount = apps.get_model("rules", "WatchedAccount")
    WatchedAccount.objects.bulk_create(
        WatchedAccount(author=handle, network="x", mark=mark, name=name)
        for mark, accounts in STARTER_ACCOUNTS.items()
        for handle, name in accounts.items()
    )


class Migration(migrations.Migration):
    dependencies = [
        ("rules", "0006_lift_bans_on_listed_phrases"),
    ]

    operations = [
        migrations.AlterField(
            model_name="change",
            name="subject",
            field=models.CharField(
                choices=[
                    ("query", "Queries"),
                    ("phrase", "Phrases"),
                    ("mute", "Muted authors"),
                    ("watchedaccount", "Watched accounts"),
                ],
                max_length=16,
            ),
        ),
        migrations.CreateModel(
            name="WatchedAccount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.CharField(max_length=200, verbose_name="handle")),
                ("network", models.CharField(blank=True, max_length=32, verbose_name="network")),
                (
                    "mark",
                    models.CharField(
                        choices=[
                            ("official", "Official"),
                            ("outlet", "News outlet"),
                            ("local", "Trusted local"),
                        ],
                        max_length=16,
                        verbose_name="mark",
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="name")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name": "watched account",
                "verbose_name_plural": "watched accounts",
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("author"),
                        models.F("network"),
                        name="account_watched_once",
                        violation_error_message="This account is watched already.",
                    )
                ],
            },
        ),
        migrations.RunPython(add_starter_accounts, migrations.RunPython.noop),
    ]
