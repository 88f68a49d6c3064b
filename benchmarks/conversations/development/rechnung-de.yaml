repo: example.com/kontor/rechnung
time: 2026-03-17T10:45:00+01:00
messages:
  - user: |
      Moin, bau bitte einen Löschen-Button für Rechnungsentwürfe ein.
  - assistant: |
      Gern. Soll er auch bei ausgestellten Rechnungen erscheinen?
  - user: |
      Bloß nicht. Ausgestellte Rechnungen dürfen nie gelöscht oder geändert werden, nur storniert, sonst steigt uns der Prüfer aufs Dach.
  - edit: src/main/kotlin/DraftController.kt
  - command: ./gradlew test
    ok: true
    output: 88 tests completed
  - assistant: |
      Eingebaut. Gelöschte Entwürfe hinterlassen allerdings Lücken im Nummernkreis.
  - user: |
      Stimmt. Dann machen wir es so: Die Rechnungsnummer wird erst beim Ausstellen vergeben, damit keine Lücken entstehen.
  - edit: src/main/kotlin/InvoiceService.kt
  - command: ./gradlew test
    ok: true
    output: 89 tests completed
  - assistant: |
      Umgestellt. Man könnte zusätzlich Event Sourcing einführen.
  - user: |
      Hm. Mach erst mal den Button rot, ich muss gleich los.
  - edit: web/drafts.css
memories:
  - type: constraint
    text: Ausgestellte Rechnungen dürfen nie gelöscht oder geändert, sondern nur storniert werden.
    quotes:
      - Ausgestellte Rechnungen dürfen nie gelöscht oder geändert werden, nur storniert
  - type: decision
    text: Die Rechnungsnummer wird erst beim Ausstellen vergeben, damit keine Lücken entstehen.
    quotes:
      - Die Rechnungsnummer wird erst beim Ausstellen vergeben
