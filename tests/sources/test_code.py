"""A code graph that follows its repository."""

import random
import subprocess
from datetime import timedelta

import pytest
from django.utils import timezone
from dulwich import pack

from assets.kinds.code.graphs import open_graph
from assets.models import Asset
from hub.importers.code import planning
from hub.importers.code.status import note, status_of
from hub.importers.models import Import
from hub.jobs.models import Job
from hub.sources import code
from hub.sources.git.addresses import Address
from hub.sources.git.fetching import remote
from hub.sources.git.keys import make_key
from tests.cast import run_job
from tests.sources.serving import SUBMODULE, Link
from tests.sources.steps import TOKEN, add, let_time_pass, results, run_syncs, sync

SHOP = {
    "shop/cart.py": "def total():\n    return 1\n",
    "shop/pay.py": "from shop.cart import total\n\ndef pay():\n    return total()\n",
    "README.md": "# Shop\n",
}
SOURCES = ["shop/cart.py", "shop/pay.py"]


@pytest.fixture
def server(https):
    return https


def graph(**which):
    return Asset.objects.get(kind="code", **which)


def view(caller, **which):
    while job := Job.objects.filter(kind="link", state="waiting", attempts=0).first():
        run_job(job.pk)
    return open_graph(caller.actor, graph(**which))


def paths(caller, **which):
    return sorted(view(caller, **which).files().values_list("path", flat=True))


def test_a_graph_follows_its_branch(owner, server):
    commit = server.commit(SHOP)
    source = add(owner, f"{server.url}.git", kind="code", interval=300)
    assert (source["state"], graph().name, paths(owner)) == ("synced", "handbook", SOURCES)
    checkout = view(owner).checkout
    assert (checkout.repo, checkout.branch) == ("127.0.0.1/acme/handbook", "main")
    assert (checkout.commit, checkout.default, checkout.skipped) == (commit, True, {"other": 1})
    [call] = view(owner).edges().filter(kind="calls")
    assert (call.source.name, call.target.name) == ("pay", "total")

    let_time_pass()
    assert (server.packs_sent, Import.objects.count()) == (1, 1)
    server.commit({"shop/cart.py": SHOP["shop/cart.py"], "shop/tax.py": "RATE = 2\n"})
    let_time_pass()
    assert (paths(owner), graph().version) == (["shop/cart.py", "shop/tax.py"], 2)

    owner.post(f"/assets/{graph().pk}/rollback", {"version": 1})
    sync(owner, source)
    assert paths(owner) == ["shop/cart.py", "shop/tax.py"]


def test_a_sync_parses_only_what_changed(owner, server, monkeypatch):
    server.commit(SHOP)
    server.login = f"x-access-token:{TOKEN}"
    source = add(owner, server.url, kind="code", token=TOKEN)
    parsed, read = [], planning.read_source
    monkeypatch.setattr(planning, "read_source", lambda *a: parsed.append(a[0]) or read(*a))
    server.commit(SHOP | {"shop/cart.py": "def total():\n    return 2\n"})
    sync(owner, source)
    assert (parsed, graph().version) == (["shop/cart.py"], 2)


def test_code_never_comes_over_plain_http(owner, server, other_server):
    refused = owner.post("/sources", {"url": other_server.url, "kind": "code"}, 400)
    assert "only over HTTPS and SSH" in refused["error"]["message"]
    source = owner.post("/sources", {"url": server.url, "kind": "code"})
    assert owner.patch(f"/sources/{source['id']}", {"url": other_server.url}, 400) == refused


def test_each_branch_and_folder_has_a_graph_and_the_wiki_stays_apart(owner, server):
    server.commit(SHOP | {"build.py": "pass\n"})
    server.commit({"next.py": "pass\n"}, "next")
    for options in ({}, {"branch": "next"}, {"folder": "shop"}):
        source = add(owner, server.url, kind="code", **options)
    assert paths(owner, name="handbook/shop") == SOURCES
    other = view(owner, name="handbook (next)").checkout
    assert (other.branch, other.default) == ("next", False)
    assert add(owner, server.url)["state"] == "synced"
    assert (len(owner.list("/sources")), Asset.objects.filter(kind="wiki").count()) == (4, 1)
    assert owner.patch(f"/sources/{source['id']}", {"kind": ""}, 400)["error"]["field"] == "kind"
    assert "is a file" in add(owner, server.url, kind="code", folder="build.py")["error"]


def test_another_default_branch_is_another_graph(owner, server):
    server.repo.refs[b"refs/heads/trunk"] = server.commit(SHOP).encode()
    add(owner, server.url, kind="code", interval=300)
    server.repo.refs.set_symbolic_ref(b"HEAD", b"refs/heads/trunk")
    let_time_pass()
    assert view(owner, name="handbook (trunk)").checkout.branch == "trunk"


def test_without_a_default_branch_only_a_trunk_passes_for_it(server):
    server.repo.refs.set_symbolic_ref(b"HEAD", b"refs/heads/gone")
    commit = server.commit(SHOP)
    server.commit(SHOP, "next")
    for branch in ("main", "next", commit):
        with remote(Address(server.url, branch)) as repository:
            assert repository.tip().default is (branch == "main")


def test_a_run_that_an_upload_overtook_does_not_fail_the_graph(owner, server):
    server.commit(SHOP)
    source = add(owner, server.url, kind="code")
    note(graph(), as_of=timezone.now() + timedelta(minutes=1))
    assert "started later" in sync(owner, source)["error"]
    assert (paths(owner), status_of(owner.actor, graph()).state) == (SOURCES, "ready")


def test_a_failure_shows_on_the_graph_which_goes_on_serving(owner, server):
    server.commit({"README.md": "Soon"})
    source = add(owner, server.url, kind="code")
    assert "no source files" in source["error"]
    assert not Asset.objects.filter(kind="code").exists()
    server.commit(SHOP)
    sync(owner, source)
    assert paths(owner) == SOURCES
    server.answer("503 Service Unavailable")
    owner.post(f"/sources/{source['id']}/sync", status=202)
    assert status_of(owner.actor, graph()).state == "pending"
    run_syncs()
    status = status_of(owner.actor, graph())
    assert (status.state, status.version, "503" in status.error) == ("failed", 1, True)
    owner.delete(f"/sources/{source['id']}")
    assert status_of(owner.actor, graph()).state == "ready"


@pytest.mark.parametrize(("second_person", "version"), [(False, 2), (True, 1)])
def test_a_reviewers_schedule_publishes_code(reviewer, admin, server, second_person, version):
    server.commit(SHOP)
    add(reviewer, server.url, kind="code", share=True, interval=300)
    admin.patch("/team", {"require_second_person": second_person})
    server.commit(SHOP | {"shop/tax.py": "RATE = 2\n"})
    let_time_pass()
    assert (graph().visibility, graph().version) == ("team", version)
    assert len(admin.list("/proposals?state=pending")) == second_person


def test_a_members_shared_graph_waits_for_review(owner, reviewer, teammate, server):
    server.commit(SHOP)
    add(owner, server.url, kind="code", share=True, interval=300)
    assert graph().visibility == "private"
    for expected in (SOURCES, [*SOURCES, "shop/tax.py"]):
        assert "Waits for review" in owner.browser.get("/t/acme/sources").text
        [proposal] = reviewer.list("/proposals?state=pending")
        reviewer.post(f"/proposals/{proposal['id']}/approve")
        server.commit(SHOP | {"shop/tax.py": "RATE = 2\n"})
        let_time_pass()
        assert paths(teammate) == expected


def test_a_huge_file_is_counted_and_fails_nothing(owner, server, settings):
    settings.HUB_MAX_SOURCE_FILE, settings.HUB_MAX_UPLOAD, settings.HUB_MAX_UNPACKED = (
        999,
        9999,
        9999,
    )
    server.commit(SHOP | {"film.mp4": bytes(2**20), "table.py": "#" * 2**19, "big.py": "#" * 1000})
    assert add(owner, server.url, kind="code")["state"] == "synced"
    assert (paths(owner), view(owner).checkout.skipped) == (SOURCES, {"other": 2, "huge": 2})


def test_deltas_outlive_a_huge_file_between_them(server, settings, monkeypatch):
    def packed(write, container, ids, **options):
        """Two small files as deltas of a third, with a huge file and its own delta before them."""
        objects = [container[id] for id, _hint in ids]
        blobs = sorted((o for o in objects if o.type_name == b"blob"), key=lambda o: o.data[-1])
        bases = {2: blobs[1], 3: blobs[0], 4: blobs[3]}
        records = [pack.full_unpacked_object(one) for one in objects if one not in blobs]
        for place, blob in enumerate(blobs):
            records.append(record := pack.full_unpacked_object(blob))
            if base := bases.get(place):
                record.decomp_chunks = list(pack.create_delta(base.data, blob.data))
                record.delta_base = base.sha().digest()
        pack.write_pack_data(
            write, iter(records), container.object_format, num_records=len(records)
        )

    monkeypatch.setattr("dulwich.server.write_pack_from_container", packed)
    settings.HUB_MAX_SOURCE_FILE = 500
    small, huge = random.Random(1).randbytes(400), random.Random(2).randbytes(17000)
    files = {
        f"{n}.py": data + b"%d" % n for n, data in enumerate([small, huge, huge, small, small])
    }
    server.commit(files)
    with remote(Address(server.url)) as repository:
        entries = repository.fetch(repository.tip(), wanted=code.wanted()).entries
        assert [one.size for one in entries] == [401, 501, 501, 401, 401]
        assert all(one.read() == files[one.path] for one in entries if one.size == 401)


def test_nothing_of_the_repository_runs(owner, server, other_server, ssh, tmp_path, monkeypatch):
    started, start = [], subprocess.Popen.__init__

    def noted(self, args, *rest, **options):
        started.append(str(args))
        start(self, args, *rest, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", noted)
    touch = f"touch {tmp_path}/ran"
    traps = {
        ".git/hooks/post-checkout": f"#!/bin/sh\n{touch}\n",
        ".git/config": f'[filter "trap"]\nsmudge = {touch}\n[core]\nfsmonitor = {touch}\n',
        ".gitattributes": "* filter=trap\n",
        ".gitmodules": f'[submodule "lib"]\npath = lib\nurl = {other_server.url}\n',
        "setup.py": f"import os\nos.system({touch!r})\n",
        "lib": SUBMODULE,
        "link.py": Link("setup.py"),
    }
    server.commit(traps)
    ssh.authorized.append((key := make_key()).public)
    source = add(owner, ssh.url, kind="code", deploy_key=key.private)
    assert paths(owner) == ["setup.py"]
    assert "It is a submodule" in results(owner, source)["lib"][1]
    assert ([*tmp_path.iterdir()], other_server.requests) == ([], [])
    assert all("assets.kinds.code" in command for command in started)  # the parser


def test_the_panel_adds_a_repository_and_follows_it(owner, server):
    server.commit(SHOP)
    assert 'name="kind" value="code"' in owner.browser.get("/t/acme/sources?kind=code").text
    form = {"url": server.url, "kind": "code", "token": "", "deploy_key": "", "host_key": ""}
    page = owner.browser.post("/t/acme/sources", form).url
    assert "waits for its turn" in owner.browser.get(page).text
    run_syncs()
    assert "Resolving calls" in owner.browser.get(page).text
    assert paths(owner) == SOURCES
    shown, its_page = owner.browser.get(page).text, f"/t/acme/assets/{graph().pk}"
    assert ("Up to date" in shown, its_page in shown, "every 1s" in shown) == (True, True, False)
    assert (
        owner.browser.post(f"{page}/sync", {"asset": graph().pk, "back": "asset"}).url == its_page
    )
