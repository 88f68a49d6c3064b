time: 2026-01-08T12:05:00+05:30
messages:
  - user: |
      regex for pulling the version out of "pkg-1.22.3-linux.tar.gz"
  - assistant: |
      `\d+\.\d+\.\d+` matches 1.22.3.
  - user: |
      must work with sed, no perl
  - assistant: |
      `sed -E 's/.*-([0-9]+\.[0-9]+\.[0-9]+)-.*/\1/'`
  - user: |
      why does \d never work there
  - assistant: |
      POSIX regular expressions don't define it; use [0-9] or [[:digit:]].
  - user: |
      new rule: i am never writing a regex again. moving to a farm
  - assistant: |
      The sheep will need parsing too.
memories: []
