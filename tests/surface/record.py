"""Saves this release's public names: `python -m tests.surface.record`."""

import os
from importlib.metadata import version
from pathlib import Path

import django

RELEASES = Path(__file__).parent / "releases"

if __name__ == "__main__":
    os.environ.update(DJANGO_SETTINGS_MODULE="hub.settings", DATABASE_URL="", HUB_SECRET_KEY="none")
    django.setup()
    from tests.surface.names import surface, written  # models cannot load before Django has

    path = RELEASES / f"{version('memory-hub')}.txt"
    if path.exists():
        raise SystemExit(f"{path} exists. Raise the version, or delete it if that is not out yet.")
    path.write_text(written(surface()))
    print(f"Saved {path}")
