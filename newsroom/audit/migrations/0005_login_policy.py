from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0004_import_undone"),
    ]

    operations = [
        migrations.AlterField(
            model_name="entry",
            name="action",
            field=models.CharField(
                choices=[
                    ("user_added", "User added"),
                    ("user_renamed", "User renamed"),
                    ("user_deleted", "User deleted"),
                    ("role_changed", "Role changed"),
                    ("deactivated", "User deactivated"),
                    ("reactivated", "User reactivated"),
                    ("password_set", "Password set"),
                    ("second_factor_added", "Second factor added"),
                    ("second_factor_removed", "Second factor removed"),
                    ("login_policy_changed", "Login policy changed"),
                    ("token_made", "Token made"),
                    ("token_revoked", "Token revoked"),
                    ("promoted", "Model promoted"),
                    ("rolled_back", "Model rolled back"),
                    ("threshold_set", "Threshold changed"),
                    ("model_deleted", "Model deleted"),
                    ("schedule_changed", "Schedule changed"),
                    ("post_erased", "Post erased"),
                    ("exported", "Export started"),
                    ("import_undone", "Import undone"),
                    ("backed_up", "Backup taken"),
                    ("restored", "Backup restored"),
                ],
                max_length=32,
                verbose_name="action",
            ),
        ),
    ]
