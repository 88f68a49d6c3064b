"""Write a procedure as a SKILL.md, or as an addition to one."""

import re
from collections.abc import Iterable

import yaml
from django.utils.text import slugify

from assets.kinds.skill.cards import LONGEST_CASE, MOST_CASES, Card
from hub.pipeline.tasks import wording
from hub.pipeline.tasks.commands import Use, read_command
from hub.pipeline.tasks.procedures import Parameter, Procedure, Step

NAME_WORDS, NAME_LENGTH = 6, 64
_FILLER = ("a", "an", "the", "of", "to", "for", "and", "our", "my", "with", "on", "in")


def skill_name(procedure: Procedure) -> str:
    """As the specification wants it. A name in another script gives way to the commands'."""

    def words(text: str) -> list[str]:
        found = slugify(re.sub(r"[/_]", " ", text)).split("-")
        return [word for word in found if word.isalpha() and word not in _FILLER]

    named = words(procedure.name)
    if len(named) < 2:
        named += words(" ".join(one.shape for one in procedure.verified))
    return "-".join(list(dict.fromkeys(named))[:NAME_WORDS])[:NAME_LENGTH].strip("-") or "procedure"


def _code(text: str) -> str:
    text = " ".join(text.splitlines())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _general(text: str, parameters: list[Parameter]) -> str:
    names = {one.example: one.name for one in parameters}
    values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    whole = rf"(?:(?<![\w.-])|(?<=\bv)|(?<=-)(?=\d))(?:{values})(?![\w-])"
    return re.sub(whole, lambda found: f"<{names[found[0]]}>", text) if names else text


def _step(step: Step, parameters: list[Parameter]) -> str:
    how = _code(_general(step.command, parameters)) if step.command else "(unverified)"
    return f"{step.do} {how}".lstrip()


def _section(heading: str, lines: Iterable[str]) -> str:
    return f"{heading}\n\n" + ("\n".join(lines) or "None.") + "\n"


def _meanings(parameters: list[Parameter]) -> list[str]:
    return [
        f"- `<{one.name}>`: {wording.shortened(one.meaning) or 'as the case needs'}"
        f" (was {_code(one.example)})"
        for one in parameters
    ]


def _how_to_verify(procedure: Procedure) -> str:
    if not procedure.check:
        return "No command checked it. Have a person confirm the result."
    return f"Run {_code(_general(procedure.check, procedure.parameters))}. It must pass."


def _sections(procedure: Procedure) -> list[str]:
    parameters = procedure.parameters
    numbered = [f"{n}. {_step(step, parameters)}" for n, step in enumerate(procedure.steps, 1)]
    verified = [f"- {_code(text)}" for text in dict.fromkeys(s.text for s in procedure.verified)]
    if not procedure.check:
        verified.append(f"- The person confirmed: “{procedure.confirmation}”")
    return [
        _section("## Steps", numbered),
        _section("## Parameters", _meanings(parameters)),
        _section("## How to verify", [_how_to_verify(procedure)]),
        "## Evidence\n",
        _section("### Verified: seen to succeed", verified),
        _section(
            "### Unverified: said, and not seen to succeed",
            [f"- {_code(command)}" for command in procedure.unverified],
        ),
    ]


def new_manifest(procedure: Procedure) -> str:
    when = procedure.when
    if when == procedure.name:
        tools = ", ".join(dict.fromkeys(one.words[0] for one in procedure.verified))
        when = f"Use for a task like “{when}”, with {tools}."
    fields = {"name": skill_name(procedure), "description": when}
    front = yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=2000)
    opening = [f"---\n{front}---\n# {procedure.name}\n", _section("## When it applies", [when])]
    return "\n".join(opening + _sections(procedure))


def new_card(procedure: Procedure, maintainer: str, day: str) -> Card:
    applies = wording.shortened(procedure.when, LONGEST_CASE)
    card = Card().changed({"applies": [applies], "maintainer": maintainer})
    return filled_card(card, procedure, day)


def filled_card(card: Card, procedure: Procedure, day: str) -> Card:
    """With what the task has shown. What the card says already stays."""
    proof = f"{_code(procedure.check)} passed" if procedure.check else "A person confirmed it"
    evidence = [*card.evidence, f"{day}: {proof}"[:LONGEST_CASE]][:MOST_CASES]
    return card.changed({"verify": card.verify or _how_to_verify(procedure), "evidence": evidence})


def has_step(text: str, shape: str) -> bool:
    """A step is there if one line has its words, as options may stand between them."""
    lines = text.replace("`", " ").replace("./", " ").split("\n")
    return any(set(line.split()).issuperset(shape.split()) for line in lines)


def _is_new(command: str, text: str) -> bool:
    # Waiting for a rollout is not restarting one, though they have one shape.
    shapes = [
        one.shape + " status" * ("status" in one.words)
        for one in read_command(command)
        if one.use != Use.LOOK
    ]
    return not all(has_step(text, shape) for shape in shapes)


def extended_manifest(text: str, procedure: Procedure, day: str) -> str:
    """Every word that is there stays. Below it go the steps that it lacks, each with its place."""
    ran = [step for step in procedure.steps if step.command]
    new = [step for step in ran if _is_new(step.command, text)]
    shapes = {one.text: one.shape for one in procedure.verified}
    places = ["First", *(f"After {_code(shapes[step.command])}" for step in ran)]
    commands = [step.command for step in new]
    check = [one for one in [procedure.check] if _is_new(one, text)]
    used = [one for one in procedure.parameters if one.example in " ".join(commands + check)]
    sections = {
        "Steps to add": [f"- {places[ran.index(step)]}: {_step(step, used)}" for step in new],
        "Parameters": _meanings([one for one in used if f"<{one.name}>" not in text]),
        "How to verify": [f"Run {_code(_general(one, used))}. It must pass." for one in check],
        "Verified: seen to succeed": [f"- {_code(one)}" for one in commands + check],
        "Unverified: said, and not seen to succeed": [
            f"- {_code(one)}" for one in procedure.unverified if _is_new(one, text)
        ],
    }
    added = [_section(f"### {heading}", lines) for heading, lines in sections.items() if lines]
    return "\n".join([text.rstrip("\n") + "\n", f"## Added on {day}\n", *added])
