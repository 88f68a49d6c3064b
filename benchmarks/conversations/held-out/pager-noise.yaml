repo: git.example.com/nimbleton/observability
time: 2026-06-30T07:50:00-07:00
messages:
  - user: |
      got paged 4 times last night for HighCPU on the thumbnail workers and every single time nothing was wrong. i am so tired
  - command: 'rg -l ''severity: page'' rules/'
    ok: true
    output: rules/cpu.yml rules/memory.yml rules/slo.yml
  - assistant: |
      CPU and memory alerts both page. I could raise the threshold, or use anomaly detection.
  - user: |
      we ran the anomaly thing for a quarter, it fired every monday morning when traffic came back and we turned it off. anyway we talked about this at retro and agreed only SLO burn pages a human from now on, resource alerts become tickets. just nobody did it
  - edit: rules/cpu.yml
  - edit: rules/memory.yml
  - command: promtool test rules tests/*.yml
    ok: true
    output: SUCCESS
  - assistant: |
      Both now open tickets. Only the rules in slo.yml page.
  - user: |
      also silence thumbnails for the next 2 hrs, im going back to bed
  - command: amtool silence add service=thumbnails --duration 2h --comment 'pending rule change'
    ok: true
    output: silence created
  - assistant: |
      Silenced until 09:55. The PR is ready when you wake up.
memories:
  - type: rejected_approach
    text: Anomaly-detection alerting ran for a quarter and was turned off because it fired every Monday morning when traffic returned.
    quotes:
      - we ran the anomaly thing for a quarter, it fired every monday morning when traffic came back and we turned it off
  - type: decision
    text: Only SLO burn alerts page a human; resource alerts open tickets, as agreed at the retro.
    quotes:
      - only SLO burn pages a human from now on, resource alerts become tickets
