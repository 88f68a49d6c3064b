repo: git.example.com/civicloom/apply-online
time: 2026-07-21T10:45:00+01:00
messages:
  - user: |
      Could you add a "date you moved in" question to the address step?
  - edit: app/views/address.njk
  - assistant: |
      Added, using a JavaScript calendar picker.
  - user: |
      Ah, not a picker. We put one in front of users last autumn and the screen reader participants couldn't get past it, so it was pulled. Use the three text boxes like date of birth does.
  - edit: app/views/address.njk
  - assistant: |
      Replaced with day, month and year inputs, validated in the browser.
  - user: |
      It'll need validating on the server as well. The whole form has to work with JavaScript off, that's a condition of our service assessment.
  - edit: app/validators/address.js
  - command: npm test
    ok: true
    output: 221 passing
  - assistant: |
      Server-side validation is in. I've added English strings, and can machine-translate the Welsh.
  - user: |
      Leave the cy keys blank, Welsh copy comes from the translation unit, they pick up empty keys every Thursday. Oh, and for future reference I like to see the diff before you commit anything. Just a habit of mine.
  - command: git diff --stat
    ok: true
    output: 4 files changed, 58 insertions(+)
  - assistant: |
      The Welsh keys are blank and nothing is committed. The diff covers four files.
memories:
  - type: rejected_approach
    text: A calendar date picker was pulled after screen reader users could not get past it; dates use three text boxes.
    quotes:
      - We put one in front of users last autumn and the screen reader participants couldn't get past it, so it was pulled.
  - type: constraint
    text: The whole form must work with JavaScript off, as a condition of the service assessment.
    quotes:
      - The whole form has to work with JavaScript off, that's a condition of our service assessment.
  - type: fact
    text: Welsh copy comes from the translation unit, which picks up empty cy keys every Thursday, so they are left blank.
    quotes:
      - Welsh copy comes from the translation unit, they pick up empty keys every Thursday
  - type: preference
    text: The user likes to see the diff before the agent commits anything.
    quotes:
      - I like to see the diff before you commit anything
