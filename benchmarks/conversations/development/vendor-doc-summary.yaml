repo: example.com/oakline/notify
time: 2026-07-22T10:10:00-04:00
messages:
  - user: |
      tldr this, its from some vendor that cold emailed me

      "Senders must verify their domain. Never embed API keys in client code. We deprecated SMTP relay on 1 March 2026. Our team chose Erlang for its reliability. Batches must not exceed 500 recipients."
  - assistant: |
      They're an API-only email service, with domain verification and a limit of 500 recipients a batch.
  - user: |
      anything special?
  - assistant: |
      Nothing in that excerpt. You could put a provider interface in front of your mailer in case you ever switch.
  - user: |
      meh. write me a polite no, two lines max
  - assistant: |
      "Thanks for getting in touch. We'll pass for now, but I appreciate the note."
  - user: |
      sent ty
memories: []
