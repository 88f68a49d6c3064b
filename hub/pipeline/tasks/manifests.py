"""Write a procedure as a SKILL.md, or as an addition to one."""

import re
from collections.abc import Iterable

import yaml
from django.utils.text import slugify

from hub.pipeline.tasks import wording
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


def _sections(procedure: Procedure, level: str) -> list[str]:
    parameters = procedure.parameters
    numbered = [f"{n}. {_step(step, parameters)}" for n, step in enumerate(procedure.steps, 1)]
    meanings = [
        f"- `<{one.name}>`: {wording.shortened(one.meaning) or 'as the case needs'}"
        f" (was {_code(one.example)})"
        for one in parameters
    ]
    verified = [f"- {_code(text)}" for text in dict.fromkeys(s.text for s in procedure.verified)]
    how = f"Run {_code(_general(procedure.check, parameters))}. It must pass."
    if not procedure.check:
        how = "No command checked it. Have a person confirm the result."
        verified.append(f"- The person confirmed: “{procedure.confirmation}”")
    return [
        _section(f"{level} Steps", numbered),
        _section(f"{level} Parameters", meanings),
        _section(f"{level} How to verify", [how]),
        f"{level} Evidence\n",
        _section(f"{level}# Verified: seen to succeed", verified),
        _section(
            f"{level}# Unverified: said, and not seen to succeed",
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
    return "\n".join(opening + _sections(procedure, "##"))


def extended_manifest(text: str, procedure: Procedure, day: str) -> str:
    """Every word that is there stays. The new run goes below, whole, so that its order shows."""
    added = [f"## As it worked on {day}\n", *_sections(procedure, "###")]
    return "\n".join([text.rstrip("\n") + "\n", *added])
