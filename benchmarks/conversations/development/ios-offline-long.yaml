repo: example.com/tidewatch/ios
time: 2026-04-22T08:30:00+10:00
messages:
  - user: |
      morning. rename TideVM to TideViewModel pls
  - edit: Sources/Tide/TideViewModel.swift
  - assistant: |
      Renamed, along with 14 references.
  - user: |
      now the chart, the y labels overlap on small phones
  - edit: Sources/Tide/TideChart.swift
  - command: xcodebuild -scheme Tide build
    ok: false
    output: 'error: ''chartScrollableAxes'' is only available in iOS 17.0 or newer'
  - assistant: |
      I used a newer API. Could we raise the deployment target?
  - user: |
      no we're staying on iOS 16, a fifth of our users have old phones they keep on the boat
  - edit: Sources/Tide/TideChart.swift
  - command: xcodebuild -scheme Tide build
    ok: true
    output: BUILD SUCCEEDED
  - assistant: |
      It now shows every second label on narrow screens.
  - user: |
      good. make the now line orange, just want to see it
  - edit: Sources/Tide/TideChart.swift
  - user: |
      ew no put it back
  - edit: Sources/Tide/TideChart.swift
  - assistant: |
      Back to blue. The Hobart heights look 0.8 m above the sea-level figures I'd expect. A bug?
  - user: |
      nope, all heights in our feed are relative to lowest astronomical tide, not msl
  - assistant: |
      That explains it. Shall I squash all this into one commit?
  - user: |
      i like one commit per logical change, on any project
  - command: git log --oneline -2
    ok: true
    output: a41 Thin out chart labels; 9c2 Rename TideVM
  - assistant: |
      Two commits, one for the rename and one for the chart.
  - user: |
      ta
memories:
  - type: decision
    text: The app keeps supporting iOS 16, because a fifth of users have old phones on their boats.
    quotes:
      - we're staying on iOS 16, a fifth of our users have old phones they keep on the boat
  - type: fact
    text: All heights in the tide feed are relative to lowest astronomical tide, not mean sea level.
    quotes:
      - all heights in our feed are relative to lowest astronomical tide
  - type: preference
    text: The user likes one commit per logical change on any project.
    quotes:
      - i like one commit per logical change, on any project
