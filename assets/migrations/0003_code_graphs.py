import django.db.models.deletion
import django.db.models.expressions
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("assets", "0002_skills_and_wikis"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CodeFile",
            fields=[
                (
                    "revision",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="code_file",
                        serialize=False,
                        to="assets.revision",
                    ),
                ),
                ("path", models.TextField(db_collation="C")),
                ("language", models.CharField()),
                ("lines", models.PositiveIntegerField()),
                ("symbol_count", models.PositiveIntegerField()),
                ("is_test", models.BooleanField()),
                ("facts", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Edge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("calls", "Calls"),
                            ("uses", "Uses"),
                            ("imports", "Imports"),
                            ("extends", "Extends"),
                            ("overrides", "Overrides"),
                        ]
                    ),
                ),
                ("name", models.TextField(db_collation="C")),
                ("line", models.PositiveIntegerField()),
                ("column", models.PositiveIntegerField()),
                ("guess", models.BooleanField()),
                ("added_in", models.PositiveIntegerField()),
                ("removed_in", models.PositiveIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Graph",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("files", models.PositiveIntegerField()),
                ("symbols", models.PositiveIntegerField()),
                ("edges", models.PositiveIntegerField()),
                ("guesses", models.PositiveIntegerField()),
                ("ready_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Symbol",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("parent", models.IntegerField()),
                ("name", models.TextField(db_collation="C")),
                ("qualified", models.TextField(db_collation="C")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("file", "File"),
                            ("function", "Function"),
                            ("method", "Method"),
                            ("class", "Class"),
                            ("interface", "Interface"),
                            ("type", "Type"),
                            ("variable", "Variable"),
                            ("route", "Route"),
                            ("component", "Component"),
                        ]
                    ),
                ),
                ("line", models.PositiveIntegerField()),
                ("first_line", models.PositiveIntegerField()),
                ("last_line", models.PositiveIntegerField()),
                ("signature", models.TextField(blank=True)),
                ("doc", models.TextField(blank=True)),
            ],
            options={
                "verbose_name": "symbol",
            },
        ),
        migrations.AlterField(
            model_name="entry",
            name="kind",
            field=models.CharField(
                choices=[
                    ("atom", "Memory"),
                    ("scenario", "Scenario"),
                    ("persona", "Persona"),
                    ("skill", "Skill"),
                    ("file", "File"),
                    ("card", "Skill card"),
                    ("wiki", "Wiki page"),
                    ("code", "Source file"),
                    ("checkout", "Checkout"),
                ]
            ),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(
                django.db.models.expressions.RawSQL(
                    "left(regexp_replace(path, '/?[^/]*[*?].*$|/+$', ''), 500)", []
                ),
                models.F("id"),
                condition=models.Q(("path", ""), _negated=True),
                name="revision_by_path",
            ),
        ),
        migrations.AddField(
            model_name="codefile",
            name="asset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="assets.asset"
            ),
        ),
        migrations.AddField(
            model_name="edge",
            name="asset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="assets.asset"
            ),
        ),
        migrations.AddField(
            model_name="graph",
            name="asset",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="graphs",
                to="assets.asset",
            ),
        ),
        migrations.AddField(
            model_name="symbol",
            name="asset",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="assets.asset",
            ),
        ),
        migrations.AddField(
            model_name="symbol",
            name="file",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="symbols",
                to="assets.codefile",
            ),
        ),
        migrations.AddField(
            model_name="edge",
            name="source",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="assets.symbol",
            ),
        ),
        migrations.AddField(
            model_name="edge",
            name="target",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="assets.symbol",
            ),
        ),
        migrations.AddConstraint(
            model_name="graph",
            constraint=models.UniqueConstraint(fields=("asset", "version"), name="one_graph"),
        ),
        migrations.AddIndex(
            model_name="symbol",
            index=models.Index(fields=["asset", "name"], name="symbol_by_name"),
        ),
        migrations.AddIndex(
            model_name="edge",
            index=models.Index(
                condition=models.Q(("target", None)),
                fields=["asset", "name"],
                name="edge_unresolved",
            ),
        ),
    ]
