"""Sends the model's actions to the REST API, and compares what the two then hold."""

import re

from tests.model.rules import Asset, Model, Refused, served

WORD = re.compile(r"zq[a-z]{3}k")


def request_for(model, action, target, *args):
    """The method, path and body of an action on an asset, a memory or a proposal."""
    asset, memory = f"/assets/{target.id}", f"/memories/{target.id}"
    match action, args:
        case "write" | "edit", [word]:
            body = {"text": word, "confidence": 0.1 if word in model.doubtful else 1}
            if action == "edit":
                return "patch", memory, body
            return "post", "/memories", body | {"asset": target.id}
        case "share_memory", []:
            return "post", f"{memory}/share", {}
        case "withdraw", []:
            return "delete", memory, {}
        case "restore", []:
            return "post", f"{memory}/restore", {}
        case "purge", []:
            return "delete", f"{memory}?purge=true", {}
        case "rollback", [number]:
            return "post", f"{asset}/rollback", {"version": number}
        case "set_visibility", [visibility]:
            return "patch", asset, {"visibility": visibility}
        case "grant" | "revoke", [grantee]:
            return "put" if action == "grant" else "delete", f"{asset}/grants/{grantee}", {}
        case "bind", [agent, pin]:
            return "put", f"/agents/{agent}/bindings/{target.id}", {"version": pin}
    return "post", f"/proposals/{target.id}/{action}", {}


class Driver:
    def __init__(self, callers, model=None):
        self.callers, self.model = callers, model or Model()
        self.words = [word for memory in self.model.memories for word in memory.words]

    def new_word(self, doubtful=False):
        letters = "bcdfghjlmnprtvwx"
        used = set(self.words) | self.model.doubtful
        words = (f"zq{a}{b}{c}k" for a in letters for b in letters for c in letters)
        self.words.append(next(word for word in words if word not in used))
        if doubtful:
            self.model.doubtful.add(self.words[-1])
        return self.words[-1]

    def add_collection(self, who, name):
        self.model.assets.append(Asset(name, who.person, id=self.callers[who].add_asset(name=name)))
        return self.model.assets[-1]

    def add_private_memory(self, who):
        """It is made on first use."""
        asset = Asset(f"memory of {who}", who.person, built_in=True, agent=who.agent)
        self.model.assets.append(asset)
        word = self.new_word()
        self.model.write(who, asset, word)
        answer = self.callers[who].remember(word)
        asset.id, self.model.memories[-1].id = answer["asset"], answer["id"]
        return asset

    def do(self, action, who, target, *args):
        """If the model allows it, so must the hub. If not, the model's error is passed on."""
        proposal = getattr(self.model, action)(who, target, *args)
        if action in ("approve", "reject") and target.kind == "share":
            # An asset that changes while it waits is proposed afresh, under another id.
            query = f"state=pending&kind=share&asset={target.asset.id}"
            for waiting in self.callers[who].list(f"/proposals?{query}"):
                target.id = waiting["id"]
        answer = self.callers[who].call(*request_for(self.model, action, target, *args)) or {}
        assert bool(answer.get("proposal")) == bool(proposal), f"review: {answer}"
        if proposal:
            proposal.id = answer["proposal"]
        if action in ("write", "share_memory"):
            self.model.memories[-1].id = answer["id"]
        return proposal

    def check_refused(self, refusal: Refused, action, who, target, *args):
        method, path, body = request_for(self.model, action, target, *args)
        send = getattr(self.callers[who].client, method)
        response = send(f"/api/v1{path}", body, content_type="application/json")
        assert response.status_code in refusal.statuses, response.content

    def check_search(self, who):
        """A search for every word finds all that is live and readable, and nothing else."""
        items = self.callers[who].search(" ".join(self.words), limit=100)
        assert {(item["id"], item["text"]) for item in items} == self.model.view(who), who

    def check_recall(self, who, word, certain=True):
        """Nothing forbidden is in the pack; what is bound is, and what is asked for by its word."""
        pack = self.callers[who].recall(word, budget_tokens=8000)
        view = self.model.view(who)
        assert {(item["id"], item["text"]) for item in pack["items"]} <= view, who
        allowed = {word for _, word in view}
        due = {word} & allowed if certain else set()
        for asset in self.model.assets:
            if who.agent in asset.bindings:
                due |= set(served(who, asset).values())
        assert due <= set(WORD.findall(pack["context"])) <= allowed, who
