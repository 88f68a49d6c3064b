"""A page that has moved is still the same page."""

from tests.wiki.handbook import add_wiki


def moved_twice(owner):
    wiki = add_wiki(owner, {"a.md": "The ceiling is 91000. [up](z.md)", "z.md": "Other."})
    pages = f"/assets/{wiki}/pages"
    owner.put(f"{pages}/a", {"move_to": "deep/b"})
    return wiki, pages, owner.put(f"{pages}/deep/b", {"move_to": "c"})["id"]


def test_withdrawing_and_purging_reach_its_former_paths(owner):
    _wiki, pages, entry = moved_twice(owner)

    def paths():
        return [row["path"] for n in (1, 2, 3) for row in owner.list(f"{pages}?version={n}")]

    owner.delete(f"/memories/{entry}")
    assert paths() == ["z.md"] * 3
    owner.post(f"/memories/{entry}/restore")
    assert paths()[::2] == ["a.md", "deep/b.md", "c.md"]
    owner.delete(f"/memories/{entry}?purge=true")
    assert paths() == ["z.md"] * 3


def test_a_path_that_a_rollback_brought_back_is_left_alone(owner):
    wiki, pages, entry = moved_twice(owner)
    owner.post(f"/assets/{wiki}/rollback", {"version": 1})
    owner.delete(f"/memories/{entry}?purge=true")
    assert "91000" in owner.get(f"{pages}/a")["text"]
    assert "91000" in owner.post("/recall", {"query": "What is the ceiling?"})["context"]


def test_a_move_is_no_promotion(owner):
    pages = f"/assets/{add_wiki(owner, {'a.md': 'Hearsay.'})}/pages"
    entry, due = owner.get(f"{pages}/a")["id"], "2099-01-01T00:00:00Z"
    owner.post(f"/memories/{entry}/trust", {"tier": "background", "review_by": due})
    moved = owner.get(f"/memories/{owner.put(f'{pages}/a', {'move_to': 'b'})['id']}")
    assert (moved["tier"], moved["review_by"]) == ("background", due)
