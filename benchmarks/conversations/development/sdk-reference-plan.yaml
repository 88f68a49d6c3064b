repo: example.com/lanternapi/devdocs
time: 2026-06-18T11:00:00-07:00
messages:
  - user: |
      Pasting the outcome of the docs RFC so you have context. Only the first step is needed today.

      ## Background
      Three people have asked why the quickstart does not compile. Sales believes competitors always have interactive playgrounds.

      ## Resolution
      Code samples will be pulled from tested files in examples/ rather than written inline, so that they break CI when they rot. We evaluated auto-translating the guides and turned it down, since it mangled parameter names.

      ## Open questions
      Should the changelog move into the docs site? Do we need a glossary?

      ## Steps
      1. Convert the quickstart. 2. Convert the rest.
  - assistant: |
      I'll move the three quickstart samples.
  - edit: examples/quickstart.ts
  - edit: pages/quickstart.mdx
  - command: npm run test:examples
    ok: true
    output: 3 passed
  - assistant: |
      Converted. I added a sentence: "Simply create a workspace and you're ready."
  - user: |
      Drop "simply". Also, what the code calls a workspace is called a "project" in everything customers see.
  - edit: pages/quickstart.mdx
  - assistant: |
      It now reads "Create a project."
memories:
  - type: decision
    text: Code samples in the docs are pulled from tested files in examples/, so that stale ones break CI.
    quotes:
      - Code samples will be pulled from tested files in examples/ rather than written inline
  - type: rejected_approach
    text: Auto-translating the guides was rejected because it mangled parameter names.
    quotes:
      - auto-translating the guides and turned it down, since it mangled parameter names
  - type: fact
    text: What the code calls a workspace is called a project in all customer-facing material.
    quotes:
      - what the code calls a workspace is called a "project" in everything customers see
