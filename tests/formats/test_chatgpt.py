import json

import pytest

from hub.errors import Invalid
from hub.importers.formats import detect
from tests.formats.files import file, messages, read, said, warned


def node(parent, role, *parts, time=1714585031.5, **more):
    content = {"content_type": "text", "parts": list(parts)}
    message = {"author": {"role": role}, "content": content, "create_time": time, **more}
    return {"parent": parent, "message": message}


def conversation(current="a", id="c1", **nodes):
    root = {"root": {"parent": None, "message": None}, "u": node("root", "user", "Which one?")}
    nodes = nodes or {"a": node("u", "assistant", "Postgres")}
    return {"id": id, "title": None, "current_node": current, "mapping": root | nodes}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [lambda c: c, lambda c: [c], lambda c: {"conversations": [c]}])
def test_an_array_a_wrapper_and_a_lone_conversation_read_alike(wrap, indent):
    upload = file(json.dumps(wrap(conversation()), indent=indent), path="conversations-000.json")
    [found], warnings = read(upload)
    assert (detect(upload).name, found.id, found.title) == ("chatgpt", "c1", "Which one?")
    assert ([(m.id, m.role) for m in found.events], warnings) == (
        [("u", "user"), ("a", "assistant")],
        [],
    )
    assert found.events[0].time.isoformat() == "2024-05-01T17:37:11.500000+00:00"


@pytest.mark.parametrize(
    ("current", "reply"), [("a", "Old"), ("b", "New"), (None, "New"), ("x", "New")]
)
def test_of_regenerated_replies_the_current_or_else_the_newest_stands(current, reply):
    replies = {"b": node("u", "assistant", "New", time=2e9), "a": node("u", "assistant", "Old")}
    assert said([conversation(current, **replies)]) == ["Which one?", reply]


def test_a_loop_of_parents_ends():
    assert said([conversation(a=node("b", "user", "Two"), b=node("a", "user", "One"))]) == [
        "One",
        "Two",
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        node("u", "system", "You are ChatGPT"),
        node("u", "tool", "Model set context updated."),
        node("u", "assistant", "Likes tea", recipient="bio"),
        node("u", "user", "x", metadata={"is_visually_hidden_from_conversation": True}),
        node("u", "user", content={"content_type": "user_editable_context", "user_profile": "x"}),
        node("u", "assistant", content={"content_type": "thoughts", "parts": ["hm"]}),
        node("u", "user", {"content_type": "image_asset_pointer"}),
    ],
)
def test_what_nobody_said_is_left_out_without_a_warning(hidden):
    export = [conversation(a=hidden)]
    assert (said(export), warned(export)) == (["Which one?"], [])


def test_spoken_words_count():
    voice = node("u", "user", {"content_type": "audio_transcription", "text": "The blue one"})
    assert said([conversation(a=voice)])[1] == "The blue one"


def test_citations_go_and_names_stay():
    reply = (
        '\ue200entity\ue202["company","Acme",0]\ue201 uses it【3†source】【注意】.'
        " \ue200cite\ue202turn0search1\ue201"
    )
    assert said([conversation(a=node("u", "assistant", reply))])[1] == "Acme uses it【注意】."


def test_a_reply_still_being_written_waits_for_the_next_export():
    half = node("u", "assistant", "Post", status="in_progress")
    assert [m.id for m in messages([conversation(a=half)])] == ["u"]
    assert warned([conversation(a=half)]) == [
        "Left out, a last reply that was still being written: item 1."
    ]
    stopped = conversation("v", a=half, v=node("a", "user", "Stop"))
    assert said([stopped]) == ["Which one?", "Post", "Stop"]


def test_items_that_are_left_out_are_named():
    found, warnings = read(
        [conversation() | {"is_do_not_remember": True}, 7, {}, conversation(id="c")]
    )
    assert [each.id for each in found] == ["c"]
    assert warnings == [
        "Left out, marked as not to be remembered: item 1.",
        "Skipped, not a JSON object: item 2.",
        "Skipped, not a conversation: item 3.",
    ]


def test_an_export_that_breaks_off_gives_what_came_before():
    upload = file(json.dumps([conversation(id="a"), conversation(id="b")])[:-40])
    found = detect(upload).read(upload, [])
    assert next(found).id == "a"
    with pytest.raises(Invalid, match="breaks off"):
        next(found)


@pytest.mark.parametrize(
    "other",
    [
        {"id": "user-1", "email": "ann@example.com", "phone_number": "+1555"},
        [{"id": "1", "conversation_id": "c", "user_id": "u", "rating": "up", "content": "{}"}],
        [{"id": "1", "conversation_id": "c", "title": "Shared", "is_anonymous": True}],
        [],
    ],
)
def test_the_other_files_of_an_export_are_not_read(other):
    assert detect(file(other, path="user.json")) is None
