repo: git.example.com/larkspur/api
time: 2026-02-26T11:37:00+00:00
messages:
  - user: |
      someone dropped this in chat, tldr pls

      "At our startup we decided to move everything to a single SQLite file. We tried Postgres and abandoned it because of the operational burden. Our rule is simple: never run a database you can't copy with cp. The root cause of every outage we had was the network."
  - assistant: |
      The author's team replaced Postgres with SQLite to cut operational work, and blames the network for their outages. The excerpt gives no numbers.
  - user: |
      would that even work for us
  - assistant: |
      I'd need to know your write volume and how many instances write at once. Do you want me to look into it?
  - user: |
      nah just curious. write me a friendly one line reply
  - assistant: |
      "Fun read! I'd love to see their numbers on concurrent writes."
  - user: |
      less exclamation
  - assistant: |
      "Fun read. Curious how it holds up under concurrent writes."
  - user: |
      👍
memories: []
