repo: example.com/parcelwise/dispatch
time: 2026-02-18T11:30:00+01:00
messages:
  - user: |
      we need background jobs for label printing. let's go with RabbitMQ
  - assistant: |
      I'll add a broker to the compose file and a consumer.
  - edit: compose.yaml
  - edit: dispatch/jobs/consumer.py
  - user: |
      how many jobs a sec can that do
  - assistant: |
      Thousands on one node. What volume do you expect?
  - user: |
      ha. we peak at about 4000 labels a day
  - assistant: |
      A table in your existing database would handle that too.
  - user: |
      yeah scrap what i said. no rabbit, nobody here wants to be on call for a broker. jobs go in postgres with SKIP LOCKED
  - command: git checkout compose.yaml
    ok: true
    output: Updated 1 path from the index
  - edit: dispatch/jobs/consumer.py
  - command: pytest tests/jobs -q
    ok: true
    output: 7 passed
  - assistant: |
      Great news! 🎉 The worker now claims jobs from the table, and all seven tests pass. ✅
  - user: |
      pls never use emoji with me, it's like being emailed by a gym
  - assistant: |
      Understood.
  - user: |
      commit it
  - command: git commit -am "Add label job worker"
    ok: true
    output: 2 files changed
memories:
  - type: fact
    text: Dispatch peaks at about 4,000 labels a day.
    quotes:
      - we peak at about 4000 labels a day
  - type: rejected_approach
    text: RabbitMQ was rejected for background jobs because nobody wants to be on call for a broker.
    quotes:
      - no rabbit, nobody here wants to be on call for a broker
  - type: decision
    text: Background jobs are queued in Postgres using SKIP LOCKED.
    quotes:
      - jobs go in postgres with SKIP LOCKED
  - type: preference
    text: The user never wants emoji in replies.
    quotes:
      - pls never use emoji with me
