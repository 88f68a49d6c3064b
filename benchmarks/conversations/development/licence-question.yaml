time: 2026-04-14T13:00:00-04:00
messages:
  - user: |
      what does this mean in plain english, found it in a font zip

      Permission is granted to use and embed the Font. The Font must never be sold by itself. Modified versions must not use the reserved name. All copies must include this notice. The authors shall never be liable for any damages.
  - assistant: |
      You can use and embed it, but not sell the font alone. If you modify it, rename it, and ship the notice with any copy.
  - user: |
      is subsetting a modification
  - assistant: |
      Often it's treated as one. This text doesn't say, so the author would be the one to ask.
  - user: |
      a guy on reddit says nobody ever enforces these and you should always just self host
  - assistant: |
      Self-hosting and enforcement are separate matters; the terms apply either way.
  - user: |
      lol ok. was only curious, not even using it
  - assistant: |
      Fair enough.
memories: []
