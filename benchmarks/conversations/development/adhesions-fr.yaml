repo: example.com/assoclair/membres
time: 2026-06-11T18:30:00+02:00
messages:
  - user: |
      salut, l'export des adhérents affiche des Ã© partout chez la trésorière
  - assistant: |
      Les accents sont cassés parce qu'Excel lit le CSV en Windows-1252 quand il n'a pas de BOM. J'en ajoute un.
  - edit: src/Export/CsvWriter.php
  - user: |
      elle confirme, c'est nickel
  - assistant: |
      Tant mieux. Je peux simplifier la classe avec des propriétés readonly.
  - user: |
      non, notre hébergeur mutualisé est bloqué en PHP 7.4
  - assistant: |
      D'accord, je laisse ainsi. Souhaitez-vous autre chose ?
  - user: |
      tutoie-moi, toujours, le vouvoiement me stresse. et trie par nom pour cet export
  - edit: src/Export/MemberQuery.php
  - assistant: |
      C'est trié, tu peux relancer.
memories:
  - type: diagnosis
    text: Les accents de l'export étaient cassés parce qu'Excel lit un CSV sans BOM en Windows-1252.
    quotes:
      - Les accents sont cassés parce qu'Excel lit le CSV en Windows-1252 quand il n'a pas de BOM.
  - type: fact
    text: L'hébergeur mutualisé est bloqué en PHP 7.4.
    quotes:
      - notre hébergeur mutualisé est bloqué en PHP 7.4
  - type: preference
    text: L'utilisateur veut toujours être tutoyé.
    quotes:
      - tutoie-moi, toujours, le vouvoiement me stresse
