repo: example.com/trailmate/android
time: 2026-02-02T15:40:00-08:00
messages:
  - user: |
      On the settings screen always show the spinner while the profile loads, right now it flashes blank
  - assistant: |
      I'll render the progress indicator for the Loading state.
  - edit: app/src/main/java/settings/SettingsScreen.kt
  - user: |
      bigger. and don't touch the tests for now
  - edit: app/src/main/java/settings/SettingsScreen.kt
  - assistant: |
      It's 48dp now and centred.
  - user: |
      hmm would a skeleton look better? maybe we should use those everywhere some day
  - assistant: |
      Skeletons work well when the layout is predictable. I'd recommend a shared Placeholder composable for all list screens. Want a sketch?
  - user: |
      nah just thinking out loud. does it build
  - command: ./gradlew assembleDebug
    ok: true
    output: BUILD SUCCESSFUL in 41s
  - assistant: |
      Yes, the debug build succeeds.
  - user: |
      ok
memories: []
