import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def use_listed_jetstream(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Bluesky no longer lists the former default. The new host takes the same cursors."""
    apps.get_model("sources", "Source").objects.filter(
        address="wss://jetstream2.us-west.bsky.network/subscribe"
    ).update(address="wss://jetstream.us-west.bsky.network/subscribe")


class Migration(migrations.Migration):
    dependencies = [("sources", "0006_encrypted")]

    operations = [
        migrations.RenameModel("XCheck", "Recheck"),
        migrations.CreateModel(
            name="XBilled",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.BigIntegerField(unique=True)),
                ("day", models.DateField(db_index=True)),
            ],
        ),
        migrations.RemoveField(
            model_name="source",
            name="says_post",
        ),
        migrations.AddField(
            model_name="recheck",
            name="checked_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name="recheck",
            name="post",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                primary_key=True,
                related_name="recheck",
                serialize=False,
                to="posts.post",
            ),
        ),
        migrations.AlterField(
            model_name="source",
            name="problem",
            field=models.CharField(
                blank=True,
                choices=[
                    ("unreachable", "The service could not be reached."),
                    ("dropped", "The connection was dropped."),
                    ("stalled", "The service stopped sending."),
                    ("rate_limited", "The service asked us to slow down."),
                    ("server_error", "The service has a fault of its own."),
                    (
                        "refused",
                        "The service refused access. Check the token and what it may read.",
                    ),
                    ("unpaid", "The account has run out of credit."),
                    ("rejected", "The service did not accept the request."),
                    ("wrong_address", "What answered is not this service. Check the address."),
                    (
                        "in_use",
                        "Another program is reading this account’s stream, and X allows only one.",
                    ),
                    ("no_rules", "There are no rules that X accepts, so there is nothing to read."),
                    ("unreadable", "A message could not be read and was skipped."),
                    ("gap", "The service does not go back far enough, so some posts were missed."),
                    (
                        "behind",
                        "The posts that were missed could not be fetched yet. It keeps trying.",
                    ),
                    ("feed_disabled", "This server has switched off the timeline. Use another."),
                    ("usage_capped", "The account has reached X’s monthly cap."),
                    ("no_profiles", "Authors could not be looked up. Their posts still arrive."),
                    ("internal", "Hinomi could not store what it read. The log has the cause."),
                ],
                max_length=16,
            ),
        ),
        migrations.RunPython(use_listed_jetstream, migrations.RunPython.noop),
    ]
