import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assets", "0003_code_graphs"),
        ("reviews", "0002_skills_and_wikis"),
    ]

    operations = [
        migrations.AlterField(
            model_name="proposal",
            name="origin",
            field=models.CharField(
                choices=[
                    ("write", "Written"),
                    ("extraction", "Extracted"),
                    ("import", "Imported"),
                    ("feedback", "Feedback"),
                    ("rollback", "Rollback"),
                    ("schedule", "Review date"),
                    ("merge", "Merge"),
                    ("digest", "Digest"),
                    ("code", "Possibly stale"),
                ],
                default="write",
            ),
        ),
        migrations.CreateModel(
            name="Absence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[("scope", "Scope"), ("path", "Path"), ("symbol", "Symbol")]
                    ),
                ),
                ("name", models.TextField()),
                ("path", models.TextField()),
                ("qualified", models.TextField(blank=True)),
                ("moved_to", models.TextField(blank=True)),
                (
                    "graph",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="assets.asset",
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="absences",
                        to="reviews.proposal",
                    ),
                ),
            ],
        ),
    ]
