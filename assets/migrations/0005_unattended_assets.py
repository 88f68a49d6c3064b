from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("assets", "0004_withdrawn_turns")]

    operations = [
        migrations.AddField(
            model_name="asset", name="unattended", field=models.BooleanField(default=False)
        ),
    ]
