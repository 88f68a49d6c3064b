"""Whatever people and agents do, search and recall serve just what the model in rules.py does.

MODEL_EXAMPLES=50 asks for a longer run, and MODEL_SEED for another. With -s it prints how often
each action was done, proposed and refused.
"""

import os
from collections import Counter
from copy import deepcopy
from itertools import product

from django.db import transaction
from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from hub.recall.models import Pack
from tests.cast import Caller, run_jobs
from tests.model.driver import Driver
from tests.model.rules import AGENT_OWNERS, ROLES, WIDTHS, Hidden, Refused, Unspecified, Who
from tests.tables import tables_holding

OLIVE, THEO, RITA, ADAM = map(Who, ROLES)
BUILDER, TESTER = Who("olive", "Builder"), Who("theo", "Tester")
GRANTEES = [
    *(f"person/{person}" for person in ROLES),
    *(f"agent/{agent}" for agent in AGENT_OWNERS),
    "role/member",
    "role/reviewer",
]
SETTINGS = settings(
    max_examples=int(os.environ.get("MODEL_EXAMPLES", "6")),
    stateful_step_count=15,
    database=None,
    deadline=None,
    phases=[Phase.generate],  # shrinking would take minutes; a failure lists its steps
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
STEPS = {}


def step(options):
    """A rule. `options` gives the model's action, then the choices for each of its arguments."""
    STEPS[options.__name__] = options

    def run(self, dice):
        self.act(options.__name__, dice)
        # Hypothesis turns most rules off in most examples, and faults hide in mixtures.
        self.act(min(STEPS, key=lambda name: (self.turns[name], dice.random())), dice)

    run.__name__ = options.__name__
    return rule(dice=st.randoms(use_true_random=True))(run)


class Machine(RuleBasedStateMachine):
    def __init__(self, callers, model, tally):
        super().__init__()
        self.model, self.tally = deepcopy(model), tally
        self.hub = Driver(callers, self.model)
        self.savepoint = transaction.savepoint()
        self.turns = Counter()
        self.sound = True  # False after a failure, which the last look must not hide

    def act(self, name, dice):
        """Do one thing that the model allows, after trying up to two that it refuses."""
        self.sound = False
        before = {who: self.model.view(who) for who in self.hub.callers}
        action, *choices = STEPS[name](self, dice)
        options, tried = list(product(self.hub.callers, *choices)), set()
        self.turns[name] += 1
        dice.shuffle(options)
        for option in options:
            told = f"{name}{option}"
            try:
                proposal = self.hub.do(action, *option)
            except Unspecified:
                continue
            except Refused as refusal:
                if (hidden := isinstance(refusal, Hidden)) not in tried:
                    tried.add(hidden)
                    note(f"#   refused: {told}")
                    self.hub.check_refused(refusal, action, *option)
                    self.tally[name, "refused"] += 1
                continue
            except AssertionError:
                note(f"#   allowed, but not by the hub: {told}")
                raise
            outcome = "proposed" if proposal else "done"
            note(f"#   {outcome}: {told}")
            self.tally[name, outcome] += 1
            self.look(before, dice)
            break
        self.sound = True

    def look(self, before, dice):
        """One search and one recall, as readers for whom something changed, if there are any."""
        changes = {who: view ^ self.model.view(who) for who, view in before.items()}
        readers = dice.sample(list(changes), len(changes))
        readers.sort(key=lambda who: not changes[who])
        self.hub.check_search(readers[0])
        who = readers[1] if changes[readers[1]] else readers[0]
        words = sorted(word for _, word in changes[who]) or self.hub.words[-1:]
        self.hub.check_recall(who, dice.choice(words))

    def teardown(self):
        try:
            if self.sound:
                self.look_everywhere()
        finally:
            transaction.savepoint_rollback(self.savepoint)

    def look_everywhere(self):
        run_jobs()  # so far keywords found everything; now vectors bring in whatever is near
        for who in self.hub.callers:
            self.hub.check_search(who)
            self.hub.check_recall(who, self.hub.words[-1], certain=False)
        Pack.objects.update(query="")  # a pack keeps the question, and ours were the very words
        for word in self.model.erased():
            assert not tables_holding(word), word
            self.tally["purge", "words gone from all tables"] += 1

    def versions(self, dice):
        """An asset with a history, and its version numbers."""
        asset = dice.choice([asset for asset in self.model.assets if len(asset.versions) > 2])
        return asset, range(1, len(asset.versions))

    @step
    def write(self, dice):
        return "write", self.model.assets, [self.hub.new_word(doubtful=dice.random() < 0.2)]

    @step
    def edit(self, dice):
        return "edit", self.model.memories, [self.hub.new_word(doubtful=dice.random() < 0.2)]

    @step
    def share_memory(self, dice):
        return "share_memory", self.model.memories

    @step
    def share_asset(self, dice):
        visibility = dice.choice(["restricted", "team"])
        narrower = WIDTHS[: WIDTHS.index(visibility)]
        assets = [asset for asset in self.model.assets if asset.visibility in narrower]
        return "set_visibility", assets, [visibility]

    @step
    def narrow(self, dice):
        assets = [asset for asset in self.model.assets if asset.shared]
        return "set_visibility", assets, ["private", "restricted"]

    @step
    def approve(self, dice):
        return "approve", self.model.proposals

    @step
    def reject(self, dice):
        return "reject", self.model.proposals

    @step
    def undo(self, dice):
        return "undo", self.model.proposals

    @step
    def grant(self, dice):
        return "grant", self.model.assets, GRANTEES

    @step
    def revoke(self, dice):
        return "revoke", self.model.assets, GRANTEES

    @step
    def bind(self, dice):
        return "bind", self.model.assets, AGENT_OWNERS, [None]

    @step
    def pin(self, dice):
        asset, numbers = self.versions(dice)
        return "bind", [asset], AGENT_OWNERS, numbers

    @step
    def rollback(self, dice):
        asset, numbers = self.versions(dice)
        return "rollback", [asset], numbers

    @step
    def withdraw(self, dice):
        return "withdraw", self.model.memories

    @step
    def restore(self, dice):
        return "restore", self.model.memories

    @step
    def purge(self, dice):
        return "purge", self.model.memories


def set_the_scene(hub):
    """A team in mid-work, so that every rule has something to act on from the first step."""
    model, word = hub.model, hub.new_word
    [model.team_memory.id] = [asset["id"] for asset in hub.callers[OLIVE].list("/assets")]
    for who in (OLIVE, BUILDER, Who("theo", "Builder")):
        hub.add_private_memory(who)
    plans, notes, drafts = (
        hub.add_collection(who, name)
        for who, name in [(OLIVE, "Plans"), (THEO, "Notes"), (OLIVE, "Drafts")]
    )
    for who, asset in [(OLIVE, plans), (THEO, notes), (OLIVE, drafts), (RITA, model.team_memory)]:
        hub.do("write", who, asset, word())
        hub.do("edit", who, model.memories[-1], word())
        hub.do("write", who, asset, word())
    hub.do("withdraw", RITA, model.memories[-1])
    hub.do("write", RITA, hub.add_collection(RITA, "Findings"), word())
    for asset in (plans, drafts):
        for grantee in ("role/reviewer", "person/adam", "agent/Builder"):
            hub.do("grant", OLIVE, asset, grantee)
    hub.do("approve", RITA, hub.do("set_visibility", OLIVE, plans, "restricted"))
    hub.do("approve", ADAM, hub.do("set_visibility", THEO, notes, "team"))
    hub.do("bind", OLIVE, plans, "Builder", 1)
    hub.do("bind", THEO, notes, "Tester", 3)
    hub.do("bind", THEO, model.team_memory, "Tester", 1)
    hub.do("write", TESTER, model.team_memory, word())
    hub.do("edit", BUILDER, next(iter(plans.now)), word())
    hub.do("withdraw", OLIVE, next(iter(notes.now)))
    hub.do("set_visibility", OLIVE, drafts, "team")
    hub.do("approve", RITA, hub.do("write", THEO, model.team_memory, word()))


def test_search_and_recall_serve_what_the_rules_allow(
    owner, teammate, reviewer, admin, agent, other_agent, outsider
):
    callers = {
        OLIVE: owner,
        THEO: teammate,
        RITA: reviewer,
        ADAM: admin,
        BUILDER: agent,
        TESTER: other_agent,
        Who("theo", "Builder"): Caller(teammate.membership, agent.agent),
        Who("adam", "Tester"): Caller(admin.membership, other_agent.agent),
        Who("oscar"): outsider,
    }
    hub, tally = Driver(callers), Counter()
    set_the_scene(hub)

    @seed(int(os.environ.get("MODEL_SEED", "1")))
    def machine():
        return Machine(callers, hub.model, tally)

    run_state_machine_as_test(machine, settings=SETTINGS)

    for name in STEPS:
        print(name, {outcome: n for (of, outcome), n in sorted(tally.items()) if of == name})
    assert [name for name in STEPS if not tally[name, "done"] + tally[name, "proposed"]] == []
