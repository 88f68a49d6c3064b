import re
from urllib.parse import quote

from assets.drafts import Edit
from assets.kinds.wiki.pages import read_page
from assets.models import Asset, Revision
from hub.jobs.models import Job
from reviews.actions.submitting import submit
from reviews.models import Change, Proposal
from tests.cast import run_job

FRIDAYS = "Never deploy the ledger on Fridays."
ROLLBACK = "A rollback of the ledger takes 15 minutes."
BACKUPS = "The ledger is backed up every night to cold storage."
LUNCH = "Lunch is served in the canteen at noon."

DEPLOYING = f"# Deploying\n\n{FRIDAYS}\n\n## Rolling back\n\n{ROLLBACK}\n"
PAGES = {
    "Guides/Deploying.md": DEPLOYING,
    "Backups.md": f"# Backups\n\n{BACKUPS}\n",
    "Office.md": f"# Office\n\n{LUNCH}\n",
}

INDEX, LEDGER = "_digest/index.md", "_digest/concepts/ledger.md"
OF_DEPLOYING = "_digest/summaries/Guides/Deploying (summary).md"
OF_BACKUPS = "_digest/summaries/Backups (summary).md"
OF_OFFICE = "_digest/summaries/Office (summary).md"
ALL = {INDEX, LEDGER, OF_DEPLOYING, OF_BACKUPS, OF_OFFICE}


def noting(question):
    """A model that takes every line that ends in a full stop for a statement."""
    text = "\n".join(section["text"] for section in question["sections"])
    lines = re.findall(r"(?m)^[^#\n].*\.$", text)
    said = [{"text": one, "quote": one, "concepts": ["ledger"]} for one in lines]
    return {"statements": said}


class Wiki:
    def __init__(self, caller, pages=PAGES, visibility="private"):
        self.caller = caller
        self.id = caller.add_asset(visibility, "wiki", "Handbook")
        if edits := [Edit(read_page(path, text.encode(), [])) for path, text in pages.items()]:
            submit(caller.actor, Asset.objects.get(pk=self.id), edits)

    @property
    def url(self):
        return f"/assets/{self.id}/digest"

    def write(self, path, text=None, **fields):
        body = fields if text is None else {"text": text, **fields}
        return self.caller.put(f"/assets/{self.id}/pages/{quote(path)}", body)

    def remove(self, path):
        self.caller.delete(f"/assets/{self.id}/pages/{quote(path)}")

    def live(self):
        found = Revision.objects.live().filter(asset=self.id).select_related("entry")
        return {one.entry.path: one for one in found}

    def memory(self, path):
        return f"/memories/{self.live()[path].entry_id}"

    def status(self):
        return self.caller.get(self.url)

    def stale(self):
        return {
            page["path"]: [(one["path"], one["cause"]) for one in page["sources"]]
            for page in self.status()["stale"]
        }

    def run(self, **fields):
        """What then waits for review: each path's new text, or None if it is to go."""
        self.caller.post(self.url, fields, 202)
        while job := Job.objects.filter(kind="digest", state="waiting").first():
            run_job(job.pk)  # and none that embeds, which few of these tests need
            assert Job.objects.get(pk=job.pk).error == ""
        waiting = Change.objects.filter(proposal__asset=self.id, proposal__state="pending")
        return dict(waiting.order_by("pk").values_list("entry__path", "revision__text"))

    def decide(self, verdict):
        for proposal in Proposal.objects.pending().filter(asset=self.id):
            self.caller.post(f"/proposals/{proposal.pk}/{verdict}")

    def digested(self):
        self.run()
        self.decide("approve")
        return self
