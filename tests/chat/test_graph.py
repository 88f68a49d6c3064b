from itertools import combinations

from assets.kinds.chat import graph
from assets.models import EntryLink
from hub.web import drawing
from tests.cast import ids
from tests.chat.steps import at, html


def edges(found):
    return {(edge["source"], edge["kind"], edge["target"]) for edge in found["edges"]}


def test_the_graph_has_every_kind_of_link(owner):
    owner.upload({"ops/pooling.md": "# Pool sizes\nTen a worker."}, kind="wiki", name="Handbook")
    reason = owner.remember("Connections are scarce, see [[Pooling]].")
    old = owner.remember("Staging talks to Postgres directly.")["id"]
    new = owner.remember("Use [[PgBouncer]].", supersedes=old, because_of=reason["id"])["id"]
    other = owner.remember(f"[[pgbouncer|It]] needs 1.21, as [[{new}]] implies. [[Lonely]]")["id"]
    rival = owner.remember("Test with [[ -f x ]] first.")["id"]
    owner.remember("Nothing links to [[ -f x ]].")
    EntryLink.objects.create(source_id=rival, target_id=new, kind="conflicts_with")
    EntryLink.objects.create(source_id=rival, target_id=other, kind="relates_to")

    found = owner.get(f"/assets/{reason['asset']}/graph")
    [page] = [node for node in found["nodes"] if node["kind"] == "wiki"]
    assert edges(found) == {
        (new, "supersedes", old),
        (new, "because_of", reason["id"]),
        (min(new, rival), "conflicts_with", max(new, rival)),
        (min(other, rival), "relates_to", max(other, rival)),
        (reason["id"], "mentions", page["id"]),
        (other, "mentions", new),
        (other, "mentions", "name:pgbouncer"),
        (new, "mentions", "name:pgbouncer"),
    }
    assert page["id"] not in ids(owner.get(f"/memories/{old}/graph")["nodes"])
    assert page["id"] in ids(owner.get(f"/memories/{new}/graph")["nodes"])

    shown = html(owner, f"memories/{other}")
    named = f"assets/{reason['asset']}?mentions=pgbouncer"
    assert f'<a href="{at(owner, named)}">It</a>' in shown and "implies. [[Lonely]]</p>" in shown
    assert f'<a href="{at(owner, f"memories/{new}")}">{new}</a>' in shown
    assert html(owner, named).count("/memories/mem_") == 2
    assert 'pooling.md">Pooling</a>' in html(owner, f"memories/{reason['id']}")
    drawn = [html(owner, f"memories/{new}/graph").partition("<defs>")[2] for _twice in range(2)]
    assert drawn[0] == drawn[1] and drawn[0].count('class="node') == 7


def test_the_graph_holds_only_what_its_reader_may_read(reviewer, admin):
    reviewer.upload({"layoffs.md": "# Layoffs\nSoon."}, kind="wiki", name="Diary")
    secret = reviewer.remember("The vendor is going bankrupt.")
    text = f"Avoid <i>the vendor</i>: [[{secret['id']}|why]], [[Layoffs]]."
    shared = reviewer.remember(text, share=True, because_of=secret["id"])
    paths = [f"assets/{shared['asset']}/graph", f"memories/{shared['id']}/graph"]
    for path in paths:
        assert len(reviewer.get(f"/{path}")["edges"]) == 3
        assert "<i>" not in html(reviewer, path)
        found = admin.get(f"/{path}")
        assert (found["edges"], found["left_out"]) == ([], 0)
        assert "bankrupt" not in html(admin, path)
    assert f"[[{secret['id']}|why]], [[Layoffs]]" in html(admin, f"memories/{shared['id']}")
    admin.get(f"/memories/{secret['id']}/graph", 404)
    admin.get(f"/assets/{secret['asset']}/graph", 404)
    reviewer.delete(f"/memories/{secret['id']}")
    assert len(reviewer.get(f"/{paths[0]}")["edges"]) == 1


def test_what_is_left_out_is_stated(owner, monkeypatch):
    monkeypatch.setattr(graph, "MAX_NODES", 4)
    written = [owner.remember(f"[[Billing]] has {word}.") for word in "abcdef"]
    path = f"assets/{written[0]['asset']}/graph"
    found = owner.get(f"/{path}")
    assert (len(found["nodes"]), found["left_out"], found["incomplete"]) == (4, 3, False)
    assert written[-1]["id"] in ids(found["nodes"])
    assert "Left out to keep it readable: 3." in html(owner, path)
    monkeypatch.setattr(graph, "MAX_READ", 2)
    assert "only the newest were looked at" in html(owner, path)


def test_boxes_never_overlap_and_labels_fit():
    labels = ["部署前必须先运行数据库迁移" * 9, "W" * 300, "Short.", "a few plain words " * 20]
    boxes = [drawing.Box(str(n), "", labels[n % 4], "") for n in range(60)]
    pairs = [(n, n // 3) for n in range(1, 30)] + [(n, n + 1) for n in range(30, 59) if n % 7]
    drawn = drawing.draw(boxes, [drawing.Link(str(a), str(b), "", "") for a, b in pairs])
    assert len(drawn.boxes) == 60
    for one, other in combinations(drawn.boxes, 2):
        assert abs(one.x - other.x) > drawing.WIDTH or abs(one.y - other.y) > drawing.HEIGHT
    for one in drawn.boxes:
        assert one.x + drawing.WIDTH < drawn.width and one.y + drawing.HEIGHT < drawn.height
    assert [len(line) for line in drawing.wrap(labels[0])] == [14, 14, 14]
    assert drawing.wrap(labels[3])[-1].endswith("…") and drawing.wrap(labels[2]) == ["Short."]
