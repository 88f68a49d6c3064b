from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="key",
            name="last_door",
            field=models.CharField(
                blank=True,
                choices=[
                    ("rest", "REST API"),
                    ("mcp", "MCP"),
                    ("hook", "Hook"),
                    ("adapter", "Adapter"),
                ],
                default="",
            ),
        ),
        migrations.AddField(
            model_name="key",
            name="last_client",
            field=models.CharField(blank=True, default=""),
        ),
    ]
