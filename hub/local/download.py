"""Installs Postgres and pgvector from conda-forge. Runs as a step: `download PREFIX`."""

import asyncio
import os
import re
import shutil
import sys
from pathlib import Path

from rattler import Client, Gateway, VirtualPackage, install, solve

from hub.errors import HubError
from hub.local.binaries import INSTALLED, MAJOR
from hub.local.locks import locked
from hub.local.processes import step
from hub.local.progress import DownloadProgress

PACKAGES = [f"postgresql {MAJOR}.*", "pgvector >=0.8.1,<0.9"]


async def _fetch(prefix: Path, downloads: Path) -> None:
    client = Client.default_client(max_retries=2)
    records = await solve(
        [os.environ.get("HUB_CONDA_CHANNEL") or "conda-forge"],
        PACKAGES,
        gateway=Gateway(cache_dir=downloads / "index", client=client),
        virtual_packages=VirtualPackage.detect(),
    )
    size = sum(record.size or 0 for record in records)
    progress = DownloadProgress(size)  # type: ignore[abstract]  # the other hooks are no-ops
    try:
        await install(
            records, prefix, cache_dir=downloads / "packages", client=client, reporter=progress
        )
    finally:
        progress.close()


def _install(prefix: Path) -> None:
    print(f"Downloading PostgreSQL {MAJOR} and pgvector", file=sys.stderr, flush=True)
    downloads = prefix.with_name(f"{prefix.name}.downloads")
    # The prefix is written into the binaries, so they cannot be staged elsewhere and moved.
    shutil.rmtree(prefix, ignore_errors=True)
    asyncio.run(_fetch(prefix, downloads))
    os.sync()
    (prefix / INSTALLED).touch()
    shutil.rmtree(downloads, ignore_errors=True)


def _cause(error: Exception) -> str:
    return re.sub(r"//[^/\s]*@", "//", " ".join(str(error).split()))[:300].rstrip(".")


def main(prefix: Path) -> None:
    os.umask(0o022)  # under root, another user runs these files
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with locked(prefix.with_name(f"{prefix.name}.lock")):
            if not (prefix / INSTALLED).exists():
                _install(prefix)
    except OSError as error:
        raise HubError(
            f"Cannot install PostgreSQL in {prefix.parent}: {error.strerror or _cause(error)}. "
            "Set HUB_CACHE to another folder."
        ) from error
    except Exception as error:  # rattler's errors share no narrower base
        raise HubError(
            f"Could not download PostgreSQL: {_cause(error)}. "
            "Check the network and start again, or set DATABASE_URL."
        ) from error


if __name__ == "__main__":
    with step():
        main(Path(sys.argv[1]))
