repo: example.com/saltmarsh/platform
time: 2026-08-06T09:20:00+01:00
messages:
  - user: |
      Catching you up since you've been on the old branch. We cut production over to the Dublin cluster on 2 August. It went fine, apart from Tom's heart rate. The service mesh didn't come along: Istio's sidecars were a third of our memory bill and all we used was mTLS. Today I just need the on-call runbook updated.
  - command: rg -c "istioctl|london" runbooks/oncall.md
    ok: true
    output: '11'
  - edit: runbooks/oncall.md
  - assistant: |
      Updated 11 references. For emergencies I wrote "use kubectl edit on the deployment".
  - user: |
      That won't stick, because Argo reverts any manual change within three minutes. Say to push a revert.
  - edit: runbooks/oncall.md
  - assistant: |
      Changed. I'd also recommend a quarterly failover drill.
  - user: |
      I'll raise it, no promises. Don't reflow the paragraphs, I want a small diff.
  - command: git diff --stat
    ok: true
    output: 1 file changed, 12 insertions(+), 14 deletions(-)
  - assistant: |
      Only the changed lines are in it.
memories:
  - type: event
    text: Production was cut over to the Dublin cluster on 2 August 2026.
    quotes:
      - We cut production over to the Dublin cluster on 2 August.
  - type: rejected_approach
    text: Istio was dropped because its sidecars made up a third of the memory bill and only mTLS was used.
    quotes:
      - 'The service mesh didn''t come along: Istio''s sidecars were a third of our memory bill and all we used was mTLS.'
  - type: fact
    text: Argo reverts any manual change to the cluster within three minutes.
    quotes:
      - Argo reverts any manual change within three minutes
