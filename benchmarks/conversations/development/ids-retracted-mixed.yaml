repo: example.com/kiranabook/sync
time: 2026-10-27T12:00:00+05:30
messages:
  - user: |
      yaar ledger entries ke liye auto increment id rakhte hain, final
  - assistant: |
      Theek hai. Entries sirf server pe banti hain?
  - user: |
      nahi, dukaandaar kai din tak offline rehte hain, phone pe hi banti hain
  - assistant: |
      Phir do phones same id bana denge aur sync pe clash hoga.
  - user: |
      oh haan. cancel that, auto increment nahi chalega, offline phones pe ids clash hongi. we'll use UUIDv7 generated on the device
  - edit: shared/entry.ts
  - command: npm test
    ok: true
    output: 27 passed
  - assistant: |
      Ho gaya. Conflicts ke liye CRDT bhi dekh sakte hain.
  - user: |
      baad mein sochenge. abhi bas lint chala do
  - command: npm run lint
    ok: true
    output: clean
memories:
  - type: fact
    text: Dukaandaar kai din tak offline rehte hain, aur entries phone pe banti hain.
    quotes:
      - dukaandaar kai din tak offline rehte hain
  - type: rejected_approach
    text: Auto increment ids reject hui kyunki offline phones pe ids clash hongi.
    quotes:
      - auto increment nahi chalega, offline phones pe ids clash hongi
  - type: decision
    text: Ledger entries ki id device pe generate hua UUIDv7 hai.
    quotes:
      - we'll use UUIDv7 generated on the device
