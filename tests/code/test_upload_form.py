"""Code that is sent from the panel."""

import io
import zipfile
from dataclasses import replace

from django.core.files.uploadedfile import SimpleUploadedFile

from assets.models import Asset
from tests.cast import run_jobs
from tests.code.steps import SHOP, make_graph, publish

FORM = "/t/acme/imports"


def upload(caller, text, **fields):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("cart.py", text)
    file = SimpleUploadedFile("shop.zip", packed.getvalue())
    caller.browser.post(FORM, {"files": file, "kind": "code", **fields})
    run_jobs()


def test_the_form_for_code_makes_a_graph_and_syncs_it_again(owner, teammate):
    form = owner.browser.get(f"{FORM}?kind=code").text
    assert ('name="kind" value="code"' in form, "mem0" in form) == (True, False)
    upload(owner, "A = 1\n", branch="main", commit="abc1234")
    graph = Asset.objects.get(kind="code")
    assert "shop · main · abc1234" in owner.browser.get(FORM).text

    again = f"{FORM}?asset={graph.pk}"
    assert f'name="asset" value="{graph.pk}"' in owner.browser.get(again).text
    assert teammate.browser.get(again).status_code == 404
    upload(owner, "A = 2\n", asset=graph.pk)
    assert Asset.objects.get(kind="code").version == 2


def test_a_rollback_is_no_sync(owner):
    make_graph(owner, {"cart.py": "A = 1\n"}, replace(SHOP, commit="a" * 40))
    graph = Asset.objects.get(kind="code")
    publish(owner, graph, {"cart.py": "A = 2\n"}, replace(SHOP, commit="b" * 40))
    owner.post(f"/assets/{graph.pk}/rollback", {"version": 1})
    run_jobs()
    page = owner.browser.get(f"/t/acme/assets/{graph.pk}")
    assert page.context["synced_at"] == graph.versions.get(number=1).created_at
    assert "<dt>Updated</dt>" in page.text
