"""A small wiki whose pages link to each other in several ways."""

DEPLOYS = """\
---
aliases: [Liftoff]
tags: [ops/release]
---
# Deploys

## Canary

Roll out to one host first.

## Going back

Restore the snapshot, then tell [[On call]].
"""
PAGES = {
    "Home.md": "See [[Liftoff#Going back|it]] [[Liftoff#Going back]] [[Budget]] `[[Code]]`\n",
    "ops/Deploys.md": DEPLOYS,
    "ops/On call.md": "Page the ledger team about [releases](Deploys.md) and [[budget]]. #ops\n",
}


def add_wiki(caller, pages=PAGES, name="handbook", **fields):
    """The asset's id."""
    files = {f"{name}/{path}": text for path, text in pages.items()}
    return caller.upload(files, **fields)["files"][0]["asset"]
