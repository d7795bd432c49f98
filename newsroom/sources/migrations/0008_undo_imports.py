from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.models.functions import JSONObject


def keep_reports(apps: Any, schema_editor: Any) -> None:
    """In the one language that they were written in."""
    for upload in apps.get_model("sources", "Upload").objects.all():
        language = upload.language or "en"
        upload.remarks.update(
            translations=JSONObject(
                where=JSONObject(**{language: "where"}), cause=JSONObject(**{language: "cause"})
            )
        )
        if upload.failure:
            upload.failures = {language: upload.failure}
            upload.save(update_fields=["failures"])


def link_posts(apps: Any, schema_editor: Any) -> None:
    """An earlier upload stored the first so many posts that bear its name."""
    imported, posts = apps.get_model("sources", "ImportedPost"), apps.get_model("posts", "Post")
    unlinked = posts.objects.filter(live=False).exclude(id__in=imported.objects.values("post"))
    for upload in apps.get_model("sources", "Upload").objects.exclude(stored=0).order_by("id"):
        named = unlinked.filter(source=upload.name, received_at__gte=upload.created_at)
        ids = named.order_by("id").values_list("id", flat=True)[: upload.stored]
        imported.objects.bulk_create([imported(post_id=id, upload=upload) for id in ids], 5_000)
    schema_editor.connection.check_constraints()  # or PostgreSQL refuses to alter the tables


class Migration(migrations.Migration):
    dependencies = [
        ("posts", "0018_former_ids"),
        ("sources", "0007_rechecks_and_billing"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="failures",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="upload",
            name="kept",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="upload",
            name="removed",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="uploadremark",
            name="translations",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="upload",
            name="stage",
            field=models.CharField(
                choices=[
                    ("preview", "Not imported yet"),
                    ("importing", "Importing"),
                    ("done", "Imported"),
                    ("stopped", "Stopped"),
                    ("failed", "Failed"),
                    ("undoing", "Being undone"),
                    ("undone", "Undone"),
                ],
                db_index=True,
                default="preview",
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="upload",
            name="user",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="uploads",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.CreateModel(
            name="ImportedPost",
            fields=[
                (
                    "post",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="posts.post",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imported_posts",
                        to="sources.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImportedVerdict",
            fields=[
                (
                    "verdict",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="imported",
                        serialize=False,
                        to="posts.annotation",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imported_verdicts",
                        to="sources.upload",
                    ),
                ),
            ],
        ),
        migrations.RunPython(keep_reports),
        migrations.RunPython(link_posts),
        migrations.RemoveField(
            model_name="upload",
            name="failure",
        ),
        migrations.RemoveField(
            model_name="upload",
            name="language",
        ),
        migrations.RemoveField(
            model_name="uploadremark",
            name="cause",
        ),
        migrations.RemoveField(
            model_name="uploadremark",
            name="where",
        ),
    ]
