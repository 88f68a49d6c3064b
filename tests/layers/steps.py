"""Reading and editing an asset's documents through the API."""

from tests.cast import run_jobs

PAY = {"repo": "github.com/acme/payments"}
FRIDAYS = "Never deploy on Fridays."
PORT = "The staging database listens on port 6543."


def write(caller, text, type="fact", **fields):
    """The outcome, once the layers have caught up."""
    outcome = caller.remember(text, type=type, **fields)
    run_jobs()
    return outcome


def documents(caller, atom, kind="scenario"):
    listed = caller.list(f"/assets/{atom['asset']}/documents?kind={kind}")
    return [caller.get(f"/documents/{one['id']}") for one in listed]


def scenario(caller, atom):
    [found] = documents(caller, atom)
    return found


def persona(caller, atom):
    [found] = documents(caller, atom, "persona")
    return found


def edit(caller, document, *swaps, status=None, more=""):
    """Each pair of `swaps` is a piece of the source and what takes its place."""
    text = document["source"]
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    body = {"text": text + more, "base": document["base"]}
    return caller.put(f"/documents/{document['id']}", body, status)


def line(text, *atoms):
    return " ".join([f"- {text}", *(f"[[{atom['id']}]]" for atom in atoms)])
