"""Steps that the tests of chat memory share."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.cast import run_jobs


def at(caller, path=""):
    return f"/t/{caller.team.slug}/{path}"


def html(caller, path, status=200):
    response = caller.browser.get(at(caller, path), follow=True)
    assert response.status_code == status
    return response.content.decode()


def submit(caller, path, status=200, **form):
    """The page that the form leads to."""
    response = caller.browser.post(at(caller, path), form, follow=True)
    assert response.status_code == status, response.content
    return response.content.decode()


def queries(caller, path):
    html(caller, path)
    with CaptureQueriesContext(connection) as captured:
        html(caller, path)
    return len(captured)


def session_of(caller, external_id="one"):
    """The session with this sender's id, as the API lists it, once its jobs have run."""
    run_jobs()
    [found] = [one for one in caller.list("/sessions") if one["external_id"] == external_id]
    return found
