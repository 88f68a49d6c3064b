repo: example.com/coursewell/lms
time: 2026-01-20T09:40:00-05:00
messages:
  - user: |
      teachers keep getting logged out mid lesson, students dont. support is on fire
      ```
      GET /gradebook 302 -> /login
      Set-Cookie: sess=... (4391 bytes)
      WARN session missing, user must reauthenticate
      ```
  - assistant: |
      My first thought is clock skew between the two web nodes expiring tokens early.
  - command: ./ops/each-node date +%s
    ok: true
    output: web1 1768920011, web2 1768920011
  - assistant: |
      The clocks agree. That cookie is large, though. Teachers get logged out because their class list is stored in the session cookie, which passes 4 KB and is dropped by the browser.
  - user: |
      omg yes its only the ones with 20+ classes. thats it
  - assistant: |
      I could compress the cookie, or keep only an id in it.
  - user: |
      compressing just postpones it, forget that. sessions live in the db from here on, cookie only gets the id
  - edit: lms/settings.py
  - command: python manage.py test accounts
    ok: true
    output: Ran 43 tests OK
  - assistant: |
      Done. Deploying will sign everyone out once.
  - user: |
      then it waits til 5, district contract bars us from deploying during school hours
  - assistant: |
      I'll leave the branch ready.
memories:
  - type: diagnosis
    text: Teachers were logged out because their class list pushed the session cookie past 4 KB and browsers dropped it.
    quotes:
      - Teachers get logged out because their class list is stored in the session cookie, which passes 4 KB and is dropped by the browser.
  - type: rejected_approach
    text: Compressing the session cookie was rejected because it only postpones the size problem.
    quotes:
      - compressing just postpones it, forget that
  - type: decision
    text: Sessions are stored in the database, with only the id in the cookie.
    quotes:
      - sessions live in the db from here on, cookie only gets the id
  - type: constraint
    text: The district contract forbids deploying during school hours.
    quotes:
      - district contract bars us from deploying during school hours
