repo: git.example.com/fieldday/scoreboard
time: 2026-10-07T19:02:00-05:00
messages:
  - user: |
      Need live scores on the match page. Right now people hammer refresh. What would you do
  - assistant: |
      Updates only flow one way, so I'd use server-sent events. WebSockets would also work, and polling is the simplest.
  - user: |
      We had websockets the first season and ripped them out, school networks kill the upgrade request and that's most of our audience. Does SSE get through?
  - assistant: |
      It's plain HTTP, though some filtering proxies buffer it. Your staging probe at the school can tell us.
  - edit: server/stream.ts
  - command: npm run probe -- --transport sse
    ok: true
    output: 'events received: 0 in 60s; 12 delivered on close'
  - assistant: |
      The school's proxy holds the whole SSE response until the connection closes, so SSE is no use either. I've removed it.
  - user: |
      Figures. OK, polling every 10 seconds with an ETag, final answer. Boring, gets through everything and the CDN soaks up the load.
  - edit: web/match/useScore.ts
  - edit: server/score.ts
  - command: npm test
    ok: true
    output: 96 passed
  - assistant: |
      Polling is in, and pauses when the tab is hidden.
  - user: |
      Flash the number yellow when it changes. And gotta run, kid's practice ends at 7:30
  - edit: web/match/Score.tsx
  - assistant: |
      Added a short yellow flash.
memories:
  - type: rejected_approach
    text: WebSockets for live scores were removed because school networks, most of the audience, block the upgrade request.
    quotes:
      - We had websockets the first season and ripped them out, school networks kill the upgrade request
  - type: rejected_approach
    text: 'SSE for live scores was tried and removed: the school proxy buffers the response until the connection closes.'
    quotes:
      - The school's proxy holds the whole SSE response until the connection closes, so SSE is no use either.
  - type: decision
    text: Live scores use 10-second polling with an ETag, because it passes every network and the CDN absorbs the load.
    quotes:
      - polling every 10 seconds with an ETag, final answer
