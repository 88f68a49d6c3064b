import django.contrib.postgres.fields
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import hub.db.fields


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("assets", "0003_code_graphs"),
        ("importers", "0002_skills_and_wikis"),
        ("jobs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Listing",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="listing",
                        serialize=False,
                        to="importers.import",
                    ),
                ),
                ("checkout", models.JSONField()),
                ("files", models.JSONField(default=dict)),
                ("others", models.JSONField(default=list)),
            ],
        ),
        migrations.AddField(
            model_name="import",
            name="branch",
            field=hub.db.fields.MaskedText(blank=True),
        ),
        migrations.AddField(
            model_name="import",
            name="commit",
            field=models.CharField(blank=True),
        ),
        migrations.AddField(
            model_name="import",
            name="error",
            field=hub.db.fields.MaskedText(blank=True),
        ),
        migrations.AddField(
            model_name="import",
            name="fetched",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="import",
            name="followed",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="import",
            name="graph",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="assets.asset",
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="propose_again",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="import",
            name="skipped",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="import",
            name="version",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="import",
            name="kind",
            field=models.CharField(
                blank=True,
                choices=[
                    ("chat", "Conversations"),
                    ("skill", "Skills"),
                    ("wiki", "Wiki"),
                    ("code", "Code graph"),
                ],
            ),
        ),
        migrations.CreateModel(
            name="Mirror",
            fields=[
                (
                    "asset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="assets.asset",
                    ),
                ),
                ("failure", hub.db.fields.MaskedText(blank=True)),
                ("as_of", models.DateTimeField(null=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="importers.import",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Feed",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "sources",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("seals", models.JSONField(default=dict)),
                ("as_of", models.DateTimeField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.agent",
                    ),
                ),
                (
                    "asset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="assets.asset",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("asset", "user", "agent"), name="one_feed", nulls_distinct=False
                    )
                ],
            },
        ),
    ]
