from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("assets", "0003_code_graphs")]

    operations = [
        migrations.AddField(
            model_name="turn", name="withdrawn_at", field=models.DateTimeField(null=True)
        ),
        migrations.AddField(
            model_name="asset", name="unattended", field=models.BooleanField(default=False)
        ),
    ]
