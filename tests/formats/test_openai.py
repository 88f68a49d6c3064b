import json

import pytest

from assets.actions.assets import personal_memory
from assets.kinds.chat.sessions import append_turns
from hub.importers.formats import detect
from hub.importers.formats.identity import session_id
from tests.formats.files import assert_only_grows, calls, file, messages, read, said, text, warned


def talk(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": each} for n, each in enumerate(texts)]


def call(id, arguments):
    function = {"name": "run_command", "arguments": arguments}
    return {"role": "assistant", "content": None, "tool_calls": [{"id": id, "function": function}]}


TALK = [{"role": "system", "content": "Be brief"}, *talk("ok", "Done", "ok")]


@pytest.mark.parametrize(
    "lines",
    [
        [TALK],
        [{"messages": TALK}],
        [json.dumps({"model": "m", "messages": TALK}, indent=2)],
        [[{"messages": TALK}]],
        [{"conversations": [{"messages": TALK}]}],
        [{"type": "chat", "messages": TALK}],
    ],
)
def test_every_shape_reads_like_a_message_a_line(lines):
    assert detect(file(*lines)).name == "openai"
    assert read(*lines) == read(*TALK)
    assert [(m.text, m.time) for m in messages(*lines)] == [
        ("ok", None),
        ("Done", None),
        ("ok", None),
    ]


@pytest.mark.parametrize("wrap", [lambda each: each, lambda each: {"messages": each}])
def test_a_conversation_a_line(wrap):
    found, warnings = read(wrap(talk("One")), "{cut", wrap(talk("Two", "Yes")))
    assert [[m.text for m in each.events] for each in found] == [["One"], ["Two", "Yes"]]
    assert warnings == ["Skipped, not a JSON object: line 2."]


def test_lines_that_name_their_conversation_are_sorted_into_it():
    lines = [
        {"role": "user", "content": words, "session_id": words[0]} for words in ("a1", "b1", "a2")
    ]
    assert [[m.text for m in each.events] for each in read(*lines)[0]] == [["a1", "a2"], ["b1"]]


def test_ids_hold_when_an_editor_has_respelled_the_file():
    [one], [other] = (
        messages(*talk("café\nnow")),
        messages({"role": "User ", "content": "cafe\u0301\r\nnow"}),
    )
    assert (one.id, one.role) == (other.id, other.role)


def test_parts_names_and_times():
    parts = [text("Why red?"), {"type": "image_url", "image_url": {"url": "data:"}}]
    asked = {"role": "user", "content": parts, "name": "ann", "timestamp": "2023-05-24T10:00+02:00"}
    first, second = messages(
        asked, {"role": "assistant", "content": "CSS", "reasoning_content": "hm"}
    )
    assert (first.text, first.name, first.time.hour, second.text) == ("Why red?", "ann", 10, "CSS")


def test_tool_calls_in_the_present_and_the_legacy_form():
    legacy = {"name": "bash", "arguments": '{"command": "ls"}'}
    lines = [
        *talk("go"),
        call("0", '{"command": "sleep 9"}'),
        call("0", '{"command": "make"}'),
        {"role": "tool", "tool_call_id": "0", "content": '{"exit_code": 2, "stderr": "no rule"}'},
        call("1", '{"command": "bro'),
        {"role": "assistant", "content": None, "function_call": legacy},
        {"role": "function", "name": "bash", "content": "a.py"},
    ]
    assert [(c.text, c.ok, c.output) for c in calls(*lines)] == [
        ("sleep 9", None, ""),
        ("make", False, "no rule"),
        ("ls", None, "a.py"),
    ]
    assert (said(*lines), warned(*lines)) == (["go"], [])
    assert_only_grows(lines)


def test_odd_messages_are_reported():
    assert warned([*talk("go"), {"role": "user"}, {"role": "critic", "content": "No"}]) == [
        "Skipped, a message without content: item 2.",
        "Skipped, unknown type: critic (1).",
    ]


@pytest.fixture
def store(agent):
    """Stores each file as an import does, and gives the texts of all sessions."""
    asset = personal_memory(agent.actor)

    def store(*files):
        for each in files:
            for conversation in read(each)[0]:
                id = session_id(conversation, asset.sessions.all())
                append_turns(agent.actor, asset, id, conversation.events)
        turns = [session.turns.order_by("position") for session in asset.sessions.all()]
        return sorted([turn.text for turn in each] for each in turns)

    return store


def test_conversations_that_open_alike_stay_apart_as_they_grow(store):
    one, two = ["hi", "Hello.", "Use pnpm", "Yes.", "Thanks"], ["hi", "Hello.", "Use yarn", "Yes."]
    three = ["hi", "Hey."]
    assert store(talk(*one[:2]), talk(*one[:3]), talk(*two[:3])) == [one[:3], two[:3]]
    assert store(talk(*two), talk(*three), talk(*one)) == [one, two, three]
    again = [{"messages": talk(*each)} for each in (three, two[:3], one, two, one[:1])]
    assert store(again) == [one, two, three]


def test_the_same_id_in_two_files_does_not_join_them(store):
    files = [{"id": 1, "messages": talk("hi", reply)} for reply in ("One.", "Two.")]
    assert store(*files, *files) == [["hi", "One."], ["hi", "Two."]]


def test_the_same_words_at_another_time_are_another_conversation(store):
    days = [{"role": "user", "content": "Deploy", "timestamp": f"2026-05-0{n}"} for n in (1, 2)]
    assert store(*days, *days) == [["Deploy"], ["Deploy"]]


def test_a_reply_that_was_half_written_is_completed_in_its_session(store):
    half, whole = talk("Which?", "Use Postg"), talk("Which?", "Use Postgres.", "ok")
    assert store(half, whole, half, whole) == [["Which?", "Use Postg", "Use Postgres.", "ok"]]


@pytest.mark.parametrize("recalled", [[], ["Uses Vim"], [{"memory": "Uses Vim"}]])
@pytest.mark.parametrize("key", ["memories", "results"])
def test_a_list_beside_a_message_does_not_replace_it(key, recalled):
    lines = [each | {key: recalled} for each in talk("One", "Two")]
    assert read(*lines) == read(lines) == read(*talk("One", "Two"))


def test_ids_that_a_table_turned_into_fractions_still_set_conversations_apart():
    def log(*ids):
        return [{"role": "user", "content": "go", "session_id": id} for id in ids]

    assert read(*log(1.0, 2.0)) == read(*log(1, 2))


def test_reasoning_in_tags_is_left_out():
    lines = talk("<think>Mine</think>", "<think>\nMaybe MySQL\n</think>\n\nPostgres", "go")
    assert said(*lines, {"role": "assistant", "content": "<think>Cut o"}) == [
        *("<think>Mine</think>", "Postgres", "go")
    ]


@pytest.mark.parametrize(
    "stamp", [3, 12.5, 45822.54, 20250614, -1, "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"]
)
def test_a_counter_or_a_stand_in_is_no_time(stamp):
    asked = {"role": "user", "content": "We shipped yesterday", "timestamp": stamp}
    assert messages(asked)[0].time is None
    assert "Kept without a time" in warned(asked)[0]


@pytest.mark.parametrize("cut", [['[{"role": "us'], ['{"content": "a \\"b', 'c"}']])
def test_a_first_line_that_is_cut_costs_no_other(cut):
    assert said(*cut, talk("One"), talk("Two")) == ["One", "Two"]
    assert "not a JSON object: line" in warned(*cut, talk("One"), talk("Two"))[0]


def test_one_part_without_its_list_is_read_without_a_warning():
    assert read(*talk(text("go"))) == read(*talk("go"))
