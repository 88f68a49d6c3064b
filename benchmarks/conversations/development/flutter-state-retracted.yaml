repo: example.com/pawprint/app
time: 2026-04-09T10:20:00+02:00
messages:
  - user: |
      for the vet visit photos, decision made: store them as blobs in the local db
  - assistant: |
      I'll add a blob column.
  - edit: lib/db/tables.dart
  - command: flutter test integration_test/photos_test.dart
    ok: false
    output: 'SQLiteBlobTooBigException: Row too big to fit into CursorWindow'
  - assistant: |
      A full-size photo is too large for Android's cursor window. I could downscale them.
  - user: |
      no no, vets zoom in on these, we have to keep originals at full resolution
  - assistant: |
      Then files on disk would be the usual route.
  - user: |
      ok i was wrong, blobs are out since android chokes on big rows. photos go on disk and the db holds a relative path
  - edit: lib/db/tables.dart
  - edit: lib/photos/store.dart
  - command: flutter test integration_test/photos_test.dart
    ok: true
    output: All tests passed
  - assistant: |
      Working now. Here's a summary of the changes, file by file, followed by some next steps you might consider.
  - user: |
      i never read end-of-task summaries, you can drop them for good. i read the diff
  - assistant: |
      Will do.
memories:
  - type: constraint
    text: Vet visit photos must be kept at full original resolution, because vets zoom in on them.
    quotes:
      - vets zoom in on these, we have to keep originals at full resolution
  - type: rejected_approach
    text: Storing photos as database blobs was rejected because Android fails on large rows.
    quotes:
      - blobs are out since android chokes on big rows
  - type: decision
    text: Photos are stored on disk, with a relative path in the database.
    quotes:
      - photos go on disk and the db holds a relative path
  - type: preference
    text: The user does not want end-of-task summaries and reads the diff instead.
    quotes:
      - i never read end-of-task summaries, you can drop them for good
