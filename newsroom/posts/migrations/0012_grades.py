"""Grades, priorities and corrections. No step rewrites the posts table."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def add_column(name: str, definition: str, field: models.Field) -> migrations.RunSQL:
    """On SQLite, `AddField` would copy the whole table for each column that has a default."""
    return migrations.RunSQL(
        f'ALTER TABLE posts_post ADD COLUMN "{name}" {definition}',
        f'ALTER TABLE posts_post DROP COLUMN "{name}"',
        state_operations=[migrations.AddField("post", name, field)],
    )


class Migration(migrations.Migration):
    dependencies = [
        ("posts", "0011_merge_query_spans"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("field", models.CharField(blank=True, max_length=16)),
                ("value", models.CharField(blank=True, max_length=16)),
            ],
        ),
        migrations.AddField(
            model_name="post",
            name="corrected_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        add_column(
            "damage",
            "integer NOT NULL DEFAULT 0",
            models.IntegerField(default=0),
        ),
        add_column(
            "harm",
            "varchar(16) NOT NULL DEFAULT ''",
            models.CharField(
                blank=True,
                choices=[("in_danger", "Someone in danger"), ("hurt", "Someone hurt")],
                max_length=16,
            ),
        ),
        add_column(
            "importance",
            "varchar(16) NOT NULL DEFAULT ''",
            models.CharField(
                blank=True,
                choices=[
                    ("routine", "Routine"),
                    ("notable", "Notable"),
                    ("news", "News"),
                    ("urgent", "Urgent"),
                ],
                max_length=16,
            ),
        ),
        add_column(
            "priority",
            "double precision NOT NULL DEFAULT 0",
            models.FloatField(default=0),
        ),
        add_column(
            "rank",
            "double precision NOT NULL DEFAULT 0",
            models.FloatField(default=0),
        ),
        add_column(
            "subject",
            "varchar(16) NOT NULL DEFAULT ''",
            models.CharField(blank=True, max_length=16),
        ),
        migrations.AddField(
            model_name="post",
            name="uncorrected",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="post",
            name="lane",
            field=models.PositiveSmallIntegerField(
                blank=True,
                choices=[(0, "Plea"), (1, "Promising"), (2, "Live"), (3, "Import"), (4, "Rescore")],
                null=True,
            ),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(
                condition=models.Q(("deleted_at__isnull", True), ("score__isnull", False)),
                fields=["-rank", "-id", "received_at", "source", "area", "lead", "life_at_risk"],
                name="post_by_priority",
            ),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(
                condition=models.Q(("importance__gt", "")),
                fields=["id", "importance", "harm", "damage"],
                name="post_graded",
            ),
        ),
        migrations.AddField(
            model_name="correction",
            name="editor",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="corrections",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="correction",
            name="post",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="corrections",
                to="posts.post",
            ),
        ),
        migrations.AddField(
            model_name="correction",
            name="undoes",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="undone_by",
                to="posts.correction",
            ),
        ),
        migrations.AddConstraint(
            model_name="correction",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("field", ""), ("undoes__isnull", False)),
                    models.Q(("field__in", ["importance", "harm"]), ("undoes__isnull", True)),
                    _connector="OR",
                ),
                name="correction_sets_field_or_undoes",
            ),
        ),
    ]
