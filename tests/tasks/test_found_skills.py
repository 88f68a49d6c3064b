from assets.kinds.skill.manifest import read_manifest
from assets.models import Asset, Revision, Session
from hub.api.shapes.skills import CardIn
from hub.pipeline.tasks.manifests import new_card
from hub.pipeline.tasks.procedures import Procedure
from tests.cast import run_jobs
from tests.tasks.talks import ROUNDING, agent_says, found, release, run, talk, user

BY_HAND = "Ask Dana first.\n\n1. docker build .\n2. docker push\n3. helm upgrade payments"
MIGRATE = run("alembic upgrade head")


def waiting(caller):
    return caller.list("/proposals?state=pending")


def candidate():
    return bytes(Revision.objects.get(entry__kind="skill", added_in=None).data).decode()


def test_a_procedure_waits_for_its_owner_and_is_then_a_skill(agent, owner, admin):
    talk(agent, *release("2.4.1", user("This is for PAY-12.")))
    [proposed] = found(owner)[0]["skills"]
    manifest = read_manifest(candidate(), proposed["name"])
    assert (manifest.name, manifest.warnings) == ("release-version-payments-service", [])
    steps, evidence = manifest.body.split("## Evidence")
    verified, unverified = evidence.split("### Unverified")
    assert "2. `docker push payments:<version>`" in steps and "--namespace <namespace>" in steps
    assert "Run `kubectl rollout status deploy/payments`" in steps
    assert "docker push payments:2.4.1" in verified and "old.yaml" not in manifest.body
    assert "helm rollback" in unverified and "helm rollback" not in steps + verified

    assert len(waiting(owner)) == 1 and not waiting(admin)
    assert not agent.recall("Release the payments service")["items"]
    agent.approve(proposed, 403)
    owner.approve(proposed)
    run_jobs()
    assert agent.recall("Release the payments service")["items"][0]["title"] == manifest.name
    talk(agent, user("Finish PAY-12."), session="two")
    [item] = agent.recall("Release the payments service", session="two")["items"]
    assert item["why"].startswith("Learnt in a linked task")
    owner.patch(f"/assets/{proposed['asset']}", {"visibility": "team"})
    assert len(waiting(admin)) == 1
    # Its evidence is shared with it, so the reviewer sees that too.
    assert "Test</span> kubectl rollout status" in admin.browser.get("/t/acme/review").text


def test_a_skill_that_was_edited_as_it_was_approved(agent, owner):
    talk(agent, *release())
    [proposed] = found(owner)[0]["skills"]
    owner.approve(proposed, files={"SKILL.md": candidate().replace("helm rollback", "helm undo")})
    assert [one["proposal"] for one in found(owner)[0]["skills"]] == [proposed["proposal"]]
    owner.delete(f"/sessions/{Session.objects.get().pk}")
    assert not Revision.objects.filter(text__contains="helm rollback").exists()
    assert len(owner.get(f"/proposals/{proposed['proposal']}")["changes"]) == 2
    assert "helm undo" in owner.get(f"/skills/{proposed['asset']}")["text"]


def test_a_found_card_is_one_that_its_form_accepts():
    procedure = Procedure("Release", "word " * 120, [], [], [], "make test", "")
    card = new_card(procedure, "olive", "2030-01-01")
    assert CardIn(data={"applies": list(card.applies)}).is_valid()


def test_an_unapproved_skill_is_in_no_library(agent, owner):
    talk(agent, *release())
    assert "skill" not in [asset["kind"] for asset in owner.list("/assets")]
    assert "release-version" not in owner.browser.get("/t/acme/library").text


def test_everyday_and_unchecked_work_is_no_skill(agent, owner):
    chores = ["npm install", "git add -A", "git commit -m x", "docker ps", "python try.py", "ls"]
    talk(agent, *ROUNDING[:2], *map(run, chores), *ROUNDING[2:])
    talk(agent, *release()[:-2], agent_says("Released."), session="two")
    merging = ["gh pr create", "gh pr checks", "gh pr merge", "docker stop db", "docker rm db"]
    talk(agent, *ROUNDING[:2], *map(run, merging), *ROUNDING[2:], session="three")
    asked, *steps = release()[:3]
    talk(agent, asked, run("pytest"), *steps, MIGRATE, session="four")  # checked too early
    endings = [task["ending"] for task in found(owner)]
    assert endings == ["checked", "claimed", "checked", "checked"]
    assert not Asset.objects.filter(kind="skill").exists()


def test_steps_stand_as_they_were_run(agent):
    commands = [
        "docker push payments:$(git rev-parse HEAD)",
        "cd infra && terraform apply",
        "cat grants.sql | psql shop",
        "kubectl apply -f db.yaml",
        "kubectl apply -f app.yaml",
    ]
    talk(agent, user("Set up the payments stack."), *map(run, commands), run("./smoke.sh"))
    assert "\n".join(f"{n}. `{text}`" for n, text in enumerate(commands, 1)) in candidate()


def test_a_skill_holds_no_password(agent):
    commands = [
        "echo hunter2 | docker login --password-stdin",
        "mysql -uroot -phunter2 shop",
        "redis-cli -a 'hunter2' flushall",
        "twine upload -p hunter2 dist/*",
        "vault login $TOKEN",
        "docker run -p 80:80 payments",
    ]
    talk(agent, user("Set up the payments stack."), *map(run, commands), run("./smoke.sh"))
    assert "hunter2" not in candidate() and all(one in candidate() for one in commands[-2:])


def test_it_is_proposed_once_and_not_after_a_rejection(agent, owner):
    talk(agent, *release())
    talk(agent, user("Thanks."))
    talk(agent, *release("2.5.0"), session="two")
    [proposal] = waiting(owner)
    owner.reject({"proposal": proposal["id"]})
    talk(agent, *release("2.6.0"), session="three")
    assert not waiting(owner) and Asset.objects.filter(kind="skill").count() == 1


def test_it_goes_with_its_success_and_with_its_session(agent, owner):
    talk(agent, *release())
    talk(agent, user("It still fails for customers."))
    assert not waiting(owner)
    talk(agent, *release("2.5.0"), session="two")
    assert waiting(owner)
    owner.delete(f"/sessions/{Session.objects.get(external_id='two').pk}")
    assert not Asset.objects.filter(kind="skill").exists()


def test_an_existing_skill_gets_an_update_that_keeps_its_text(agent, owner):
    skill = owner.add_skill("ship", body=BY_HAND)
    talk(agent, *release())
    assert not waiting(owner)  # it adds nothing
    talk(agent, *release("2.5.0", MIGRATE), session="two")
    [proposed] = found(owner)[1]["skills"]
    assert proposed["asset"] == skill and Asset.objects.filter(kind="skill").count() == 1
    assert BY_HAND in candidate() and "alembic upgrade head" in candidate()


def test_an_update_to_a_shared_skill_waits_in_a_private_fork(agent, owner, admin):
    skill = admin.add_skill("ship", body=BY_HAND, share=True)
    talk(agent, *release("2.5.0", MIGRATE))
    [proposed] = found(owner)[0]["skills"]
    assert proposed["asset"] != skill and not waiting(admin)
    assert (
        "Approve it, then merge" in owner.browser.get(f"/t/acme/tasks/{found(owner)[0]['id']}").text
    )
    owner.approve(proposed)
    admin.approve(owner.post(f"/assets/{proposed['asset']}/merge"))
    text = Revision.objects.live().get(asset=skill, entry__kind="skill").text
    assert BY_HAND in text and "alembic upgrade head" in text
    [evidence] = owner.get(f"/skills/{skill}/card")["evidence"]
    assert evidence.endswith("passed")


def test_sharing_a_session_does_not_share_its_commands(agent, owner, admin):
    admin.add_skill("ship", body=BY_HAND, share=True)
    talk(agent, user("Hello"))
    Session.objects.update(share=True)
    talk(agent, *release("2.5.0", MIGRATE))
    assert waiting(owner) and not waiting(admin)


def test_a_models_inventions_are_never_verified(agent, owner, model):
    talk(agent, *release())
    assert not waiting(owner)  # the model found it not worth repeating
    steps = [
        {"do": "Build the image.", "command": "docker build -t payments:2.5.0 ."},
        {"do": "Clear the way.", "command": "kubectl delete namespace production"},
        {"do": "Apply.", "command": "kubectl apply -f old.yaml"},
        {"do": "Push it.", "command": "docker push payments:2.5.0"},
    ]
    parameters = [{"name": "tag", "example": "2.5.0"}, {"name": "moon", "example": "full"}]
    answer = {"worth_repeating": True, "name": "Ship: payments", "when": "To ship.\n---\nx: y"}
    model.answer("skill", answer | {"steps": steps, "parameters": parameters, "existing": "mem_x"})
    talk(agent, *release("2.5.0"), session="two")
    manifest = read_manifest(candidate(), "ship-payments")
    trusted, unverified = manifest.body.split("### Unverified")
    assert (
        not manifest.warnings
        and "1. Build the image. `docker build -t payments:<tag> .`" in trusted
    )
    assert not any(word in trusted for word in ("delete namespace", "old.yaml", "moon"))
    assert "kubectl delete namespace production" in unverified
    assert "2. Clear the way. (unverified)" in trusted


def test_an_update_adds_only_what_is_new_and_keeps_a_check_on_the_way(agent, owner):
    owner.add_skill("ship", body=BY_HAND + "\n4. kubectl rollout undo, if need be")
    talk(agent, *release(), run("python scripts/warm_cache.py"), run("./smoke.sh"))
    added = candidate().split("## Added on")[1]
    assert (
        "- After `helm upgrade`: `kubectl rollout status deploy/payments`\n"
        "- After `kubectl rollout`: `python scripts/warm_cache.py`\n"
    ) in added
    assert "Run `./smoke.sh`" in added and "docker" not in added


def test_a_rejected_draft_goes_with_a_session_that_named_its_task_later(agent, owner):
    other = ["terraform apply", "alembic upgrade head", "vault write x", "./smoke.sh"]
    talk(agent, *release(), user("Next task: set up the billing stack."), *map(run, other))
    first, second = waiting(owner)
    for proposal in (first, second):
        owner.reject({"proposal": proposal["id"]})
    talk(agent, user("Thanks."), task="Release")
    assert not waiting(owner)
    owner.delete(f"/sessions/{Session.objects.get().pk}")
    assert not Revision.objects.filter(entry__kind="skill").exists()
    assert not Asset.objects.filter(kind="skill").exists()
