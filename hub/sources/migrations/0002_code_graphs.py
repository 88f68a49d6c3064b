from django.db import migrations, models

import hub.db.fields


class Migration(migrations.Migration):
    dependencies = [
        ("sources", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="source",
            name="delivered_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="source",
            name="encrypted_key",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="source",
            name="encrypted_webhook_secret",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="source",
            name="host_key",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="source",
            name="key_is_new",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="source",
            name="public_key",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="source",
            name="pushed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="source",
            name="ref",
            field=hub.db.fields.MaskedText(blank=True),
        ),
        migrations.AlterField(
            model_name="source",
            name="kind",
            field=models.CharField(
                blank=True, choices=[("skill", "Skills"), ("wiki", "Wiki"), ("code", "Code graph")]
            ),
        ),
    ]
