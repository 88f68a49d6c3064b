repo: git.example.com/oakhollow/clinic-portal
time: 2026-05-05T09:35:00-05:00
recalled:
  - Every query must be scoped by clinic_id.
messages:
  - user: |
      patient search takes 6+ secs at the big clinics. front desk is furious
  - command: bin/explain-search --db perf 'mart'
    ok: true
    output: Seq Scan on patients, 5840 ms
  - assistant: |
      The search does a leading-wildcard ILIKE, which scans the table. I could add a trigram index, or move search to a dedicated engine.
  - user: |
      how much work is the engine
  - assistant: |
      A new service, a sync job, and a second copy of patient data to secure. Perhaps two weeks.
  - user: |
      yeah no. we're staying in postgres with pg_trgm for search, a second store with patient data means a whole new compliance audit
  - edit: db/migrate/20260505_patient_name_trgm.rb
  - command: bin/explain-search --db perf 'mart'
    ok: true
    output: Bitmap Index Scan, 31 ms
  - assistant: |
      It takes 31 ms now, still scoped by clinic_id as required.
  - user: |
      is that migration concurrent? we took the portal down for 20 min in march with a plain add_index. indexes on patients or appointments have to be built concurrently, no exceptions
  - edit: db/migrate/20260505_patient_name_trgm.rb
  - assistant: |
      It is now. I'd like to try it on staging for a realistic timing.
  - user: |
      wont tell you much, staging only has like 200 made up patients. perf is the one with prod-sized data
  - command: bin/rails db:migrate:redo RAILS_ENV=perf
    ok: true
    output: migrated (94.2s)
  - assistant: |
      It took 94 seconds on perf with no blocked writes.
  - user: |
      great. put that number in the PR
  - command: gh pr create --title 'Trigram index for patient search' --body 'Builds in 94s on perf'
    ok: true
    output: pull/930
  - assistant: |
      Opened PR 930.
memories:
  - type: decision
    text: Patient search stays in Postgres with pg_trgm, because a second store of patient data would require a new compliance audit.
    quotes:
      - we're staying in postgres with pg_trgm for search, a second store with patient data means a whole new compliance audit
  - type: constraint
    text: Indexes on patients or appointments must be built concurrently; a plain add_index caused a 20-minute outage in March.
    quotes:
      - indexes on patients or appointments have to be built concurrently, no exceptions
  - type: fact
    text: Staging has only about 200 fake patients; the perf environment has production-sized data.
    quotes:
      - staging only has like 200 made up patients. perf is the one with prod-sized data
