repo: example.com/fernandfig/site
time: 2026-02-06T13:15:00+00:00
messages:
  - user: |
      hero text is too low on mobile
  - edit: src/components/Hero.astro
  - assistant: |
      I cut the top padding below 640px.
  - user: |
      the tagline should never wrap, shrink it if u have to. leave the footer alone im editing it
  - edit: src/components/Hero.astro
  - assistant: |
      It scales with the viewport now. I'd suggest moving the spacing values into design tokens.
  - user: |
      my cofounder thinks serif fonts always convert better, is that a thing
  - assistant: |
      I know of no general evidence for that.
  - user: |
      thought so. what if we did dark mode, how long
  - assistant: |
      Perhaps an hour, as the colours are already variables.
  - user: |
      mm. build it so i can look
  - command: npm run build
    ok: true
    output: 7 pages built
memories: []
