repo: example.com/clinicly/portal
time: 2026-08-11T09:10:00-05:00
messages:
  - user: |
      Implement this ticket.

      PORT-912 Export appointments
      As a receptionist I want to download the list I am looking at.
      Acceptance criteria:
      1. The button must sit to the right of the date filter.
      2. It must be disabled when the list is empty.
      3. Always show a toast when the download starts.
      4. Columns: time, practitioner, room, status.
      Out of scope: PDF, scheduling.
  - assistant: |
      I'll add the button and a CSV endpoint.
  - edit: app/controllers/appointments_controller.rb
  - edit: app/views/appointments/index.html.erb
  - command: bin/rspec spec/requests/appointments_spec.rb
    ok: true
    output: 11 examples, 0 failures
  - assistant: |
      Done. I log each exported row at debug level to help with support.
  - user: |
      Take that out, patient details can't go into logs at any level, ever. And what's the download using?
  - assistant: |
      The File System Access API, with a save dialog.
  - user: |
      That won't fly given that the front desks all run Firefox ESR. Just make it a link.
  - edit: app/views/appointments/index.html.erb
  - edit: app/controllers/appointments_controller.rb
  - assistant: |
      Plain link now, and the logging is gone.
  - user: |
      thx
memories:
  - type: constraint
    text: Patient details must never be written to logs at any level.
    quotes:
      - patient details can't go into logs at any level, ever
  - type: fact
    text: The clinics' front desks all run Firefox ESR.
    quotes:
      - the front desks all run Firefox ESR
