repo: example.com/northfen/edge
time: 2026-07-14T09:30:00+02:00
messages:
  - user: |
      Help me tidy this for the status page, it's too rambling:

      So on 11 July the public API was down for 47 minutes. At first everyone blamed the CDN. It wasn't. The certificate expired because the new firewall rule blocked port 80, which the HTTP-01 renewal needed, we verified that in the renewal logs. We have switched to DNS-01 for all certificates so renewal doesn't depend on inbound ports. Pavel reckons we should buy commercial certs, but that's Pavel.
  - assistant: |
      "On 11 July our API was unavailable for 47 minutes after a certificate failed to renew. We have changed how certificates are renewed so that this cannot recur."
  - user: |
      Don't say cannot. Add an apology.
  - assistant: |
      "On 11 July our API was unavailable for 47 minutes after a certificate failed to renew. We have changed our renewal process, and we are sorry for the disruption."
  - user: |
      Good, save it.
  - edit: status/2026-07-11.md
  - assistant: |
      Saved.
memories:
  - type: event
    text: The public API was down for 47 minutes on 11 July 2026.
    quotes:
      - on 11 July the public API was down for 47 minutes
  - type: diagnosis
    text: The 11 July outage came from a certificate expiring because a new firewall rule blocked port 80, needed for HTTP-01 renewal.
    quotes:
      - The certificate expired because the new firewall rule blocked port 80, which the HTTP-01 renewal needed
  - type: decision
    text: All certificates use DNS-01 so that renewal does not depend on inbound ports.
    quotes:
      - We have switched to DNS-01 for all certificates so renewal doesn't depend on inbound ports.
