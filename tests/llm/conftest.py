"""Pytest may read this before Django is set up, so the fixtures import what they need."""

from types import SimpleNamespace

import pytest
from pydantic import BaseModel


class Fact(BaseModel):
    content: str = ""
    reason: str = ""


class Facts(BaseModel):
    facts: list[Fact] = []


@pytest.fixture(autouse=True)
def prompt_file(tmp_path, monkeypatch):
    (tmp_path / "facts.md").write_text("# Find facts\n\nList the facts.\n")
    monkeypatch.setattr("hub.llm.prompting.FOLDER", tmp_path)


@pytest.fixture
def work(owner, model, monkeypatch):
    """Jobs that ask for facts. `stored` has those of each job that ended well."""
    from hub.jobs import runner
    from hub.jobs.models import Job
    from hub.llm.asking import ask
    from tests.cast import run_job
    from tests.scripted import skip_waits

    stored = []

    def handler(job):
        answers = [ask(job, "facts", {"text": text}, Facts) for text in job.arguments["texts"]]
        return lambda: stored.append([fact.content for one in answers for fact in one.facts])

    monkeypatch.setattr(runner, "import_string", lambda _name: handler)

    def attempt(job):
        run_job(job.pk)
        job.refresh_from_db()
        return job

    def start(*texts, by=owner):
        arguments = {"texts": texts or ["Staging uses port 6543"]}
        return attempt(
            Job.objects.create(team=by.team, user=by.user, kind="extract", arguments=arguments)
        )

    def finish(job):
        for _ in range(10):
            if job.state == "waiting":
                skip_waits()
                attempt(job)
        return job

    return SimpleNamespace(stored=stored, start=start, attempt=attempt, finish=finish)


@pytest.fixture
def own_model(admin, settings):
    """A second server, set as the team's own."""
    from tests.scripted import scripted_model

    with scripted_model() as scripted:
        settings.HUB_LLM_ALLOWED_HOSTS = ["127.0.0.1"]
        admin.patch("/model", {"url": scripted.url, "model": "ours", "key": "key-of-the-team"})
        yield scripted
