"""Saves this release's fixture: `python -m tests.backups.make_fixture`.

It is a backup of a hub with rows in every table, and a record of what that hub holds. Once the
release is out, neither may change."""

import getpass
import json
import os
import re
import socket
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

from hub.local.bootstrap import migrate
from hub.local.commands import connected
from hub.local.snapshots import save_snapshot
from tests.backups.steps import RELEASES, row_counts

SECRET_KEY = "published-with-the-tests-and-so-no-secret-0123456789"
# Libraries bring these, and the hub never writes to them.
UNUSED = {
    "account_emailaddress",
    "account_emailconfirmation",
    "accounts_user_groups",
    "accounts_user_user_permissions",
    "auth_group_permissions",
    "guardian_groupobjectpermission",
    "guardian_userobjectpermission",
    "socialaccount_socialapp",
    "socialaccount_socialtoken",
}


def _check_anonymous(backup, home):
    with ZipFile(backup) as archive:
        text = archive.read("database.sql").decode()
    local = [home, Path.cwd(), sys.prefix, socket.gethostname(), f"{getpass.getuser()}@"]
    found = [one for one in map(str, local) if re.search(rf"(?<!\w){re.escape(one)}(?!\w)", text)]
    assert not found, f"The dump tells of this machine: {found}"


def main(home):
    if (saved := RELEASES / f"{version('memory-hub')}.zip").exists():
        raise SystemExit(f"{saved} exists. Raise the version, or delete it if that is not out yet.")
    for name in list(os.environ):  # a developer's own hub must stay out of it
        if re.fullmatch("DATABASE_URL|HUB_(?!CACHE|CONDA).*", name):
            del os.environ[name]
    os.environ.update(HUB_HOME=str(home), HUB_SECRET_KEY=SECRET_KEY)
    with connected():
        from django.db import connection

        from tests.backups.filling import filled  # models cannot load before Django has

        migrate(home)
        with filled() as record:
            connection.ensure_connection()
            rows = row_counts(connection.connection)
            empty = {table for table, count in rows.items() if not count} - UNUSED
            assert not empty, f"Add a step to filling.py for {sorted(empty)}"
            save_snapshot(home / "fixture.zip")
    _check_anonymous(home / "fixture.zip", home)
    name = version("memory-hub")
    (RELEASES / f"{name}.zip").write_bytes((home / "fixture.zip").read_bytes())
    text = json.dumps(record | {"rows": rows}, indent=1, ensure_ascii=False)
    (RELEASES / f"{name}.json").write_text(text + "\n")
    print(f"Saved {name}.zip and {name}.json in {RELEASES}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="hub-fixture-") as folder:
        main(Path(folder))
