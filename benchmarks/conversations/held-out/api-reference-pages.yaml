repo: git.example.com/halyard/docs
time: 2026-05-20T09:10:00-04:00
messages:
  - user: |
      The description of the `expires_in` parameter says minutes. It should say seconds. Could you fix it?
  - edit: docs/reference/tokens.md
  - assistant: |
      Corrected in docs/reference/tokens.md.
  - user: |
      That'll be gone by tomorrow, I'm afraid. Everything under docs/reference gets regenerated nightly from openapi.yaml in the gateway repo, so fixes have to go there.
  - command: git checkout docs/reference/tokens.md
    ok: true
    output: Updated 1 path
  - edit: ../gateway/openapi.yaml
  - assistant: |
      Reverted, and fixed in the spec instead.
  - user: |
      Thanks. Next, write a short intro for the invitations guide. Three or four sentences.
  - edit: docs/guides/invitations.md
  - assistant: |
      Drafted. It opens: "Invite colleagues to your tenant so they can share projects."
  - user: |
      "Workspace", not "tenant". Tenant is our internal word and it never appears in anything customers read. Also the second sentence is a bit long, split it.
  - edit: docs/guides/invitations.md
  - assistant: |
      Done. Do you want the guide backported to the v2 docs?
  - user: |
      No need. We stopped updating v2 in January, it's only up so old links work.
  - assistant: |
      Then it's ready for review.
memories:
  - type: fact
    text: docs/reference is regenerated nightly from openapi.yaml in the gateway repo; fixes must be made there.
    quotes:
      - Everything under docs/reference gets regenerated nightly from openapi.yaml in the gateway repo, so fixes have to go there.
  - type: constraint
    text: Customer-facing text says "workspace", never the internal word "tenant".
    quotes:
      - Tenant is our internal word and it never appears in anything customers read.
  - type: fact
    text: The v2 docs have not been updated since January 2026 and stay up only for old links; no backports are needed.
    quotes:
      - We stopped updating v2 in January, it's only up so old links work.
