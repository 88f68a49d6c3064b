"""`make test-clients`: downloads what is needed, then leaves the network and runs pytest."""

import os
import subprocess
import sys
from pathlib import Path

from hub.local.binaries import install_postgres
from tests.clients import installing
from tests.local.hubs import _inherited_environment

HERE = Path(__file__).parent
ISOLATED = [sys.executable, str(HERE / "isolation.py")]
# The other tests' conftest starts a database and Django, which these have no use for.
PYTEST = ["-m", "pytest", f"--confcutdir={HERE}", "-o", f"testpaths={HERE}", "-p", "no:django"]
FETCH_MODEL = [sys.executable, "-c", "from hub.llm.downloads import fetch_model; fetch_model()"]
SETTINGS = {"DJANGO_SETTINGS_MODULE": "hub.settings"}


def main(arguments: list[str]) -> None:
    if refused := subprocess.run([*ISOLATED, "true"]).returncode:  # before a long download
        sys.exit(refused)
    installing.install()
    install_postgres()
    subprocess.run(FETCH_MODEL, env=_inherited_environment() | SETTINGS, check=True)
    os.execv(sys.executable, [*ISOLATED, sys.executable, *PYTEST, *arguments])


main(sys.argv[1:])
