repo: git.example.com/quillet/site
time: 2026-04-14T13:05:00-04:00
recalled:
  - Colours come from tokens.css; never hard-code hex values.
messages:
  - user: |
      the three cards on /pricing are diffrent heights, can you even them out
  - edit: src/pages/pricing.css
  - assistant: |
      They now stretch to the tallest card, with the buttons pinned to the bottom.
  - user: |
      middle one needs a border. dont touch the other two
  - edit: src/pages/pricing.css
  - assistant: |
      Added with var(--accent), since colours come from tokens.css and we never hard-code hex values.
  - user: |
      hmm too heavy. try 1px
  - edit: src/pages/pricing.css
  - user: |
      is it always this slow to hot reload or is that my laptop
  - assistant: |
      I can't tell from here. It may be the image plugin re-running, but the last rebuild only took 300 ms.
  - user: |
      prob my 90 tabs. ok looks good, leave it uncommitted i want to look at it on my phone first
  - assistant: |
      Left uncommitted.
memories: []
