from django.db import migrations, models

LAST_PART = models.Func(
    "external_id",
    template="substr(%(expressions)s,"
    " length(rtrim(%(expressions)s, replace(%(expressions)s, '/', ''))) + 1)",
    output_field=models.TextField(),
)


class Migration(migrations.Migration):
    dependencies = [("posts", "0018_former_ids")]

    operations = [
        migrations.AddIndex(
            "post",
            models.Index(
                fields=["author_handle", "id"],
                condition=models.Q(author_handle__gt=""),
                name="post_handle",
            ),
        ),
        *(
            migrations.AddIndex(
                model,
                models.Index(
                    LAST_PART,
                    condition=~models.Q(external_id=LAST_PART),
                    name=f"{model}_last_part",
                ),
            )
            for model in ("post", "alias", "tombstone")
        ),
    ]
