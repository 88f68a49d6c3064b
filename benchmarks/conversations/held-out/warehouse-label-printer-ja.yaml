repo: git.example.com/kogane/shukka
time: 2026-04-08T13:20:00+09:00
messages:
  - user: |
      出荷ラベルで一部のお客様の名前が「?」になります。調べてもらえますか。
  - command: python tools/scan_labels.py --failed
    ok: true
    output: 髙 (31), 﨑 (18)
  - edit: labels/encode.py
  - command: pytest -q tests/labels
    ok: true
    output: 26 passed
  - assistant: |
      文字化けの原因は、プリンタへ送る際に shift_jis でエンコードしていたことでした。「髙」や「﨑」はこの範囲に含まれません。cp932 に変えたところ、49件すべて正しく変換されました。
  - user: |
      ありがとうございます。テスト印刷も大丈夫でした。
  - assistant: |
      ラベル全体を画像にして送れば、文字コードの問題自体をなくせます。
  - user: |
      それは前にやったんですが、1枚4秒かかってラインが詰まるのでやめました。
  - assistant: |
      承知しました。このままデプロイしますか？
  - user: |
      今はだめです。倉庫が動いている9時から18時の間はデプロイ禁止になっています。PRだけ作っておいてください。
  - command: gh pr create --fill
    ok: true
    output: https://git.example.com/kogane/shukka/pull/204
  - assistant: |
      PR 204 を作成しました。
memories:
  - type: diagnosis
    text: 出荷ラベルの名前の文字化けは shift_jis でエンコードしていたことが原因で、cp932 への変更で解決した。
    quotes:
      - 文字化けの原因は、プリンタへ送る際に shift_jis でエンコードしていたことでした。
  - type: rejected_approach
    text: ラベル全体を画像で送る方式は、1枚4秒かかりラインが詰まるため取りやめた。
    quotes:
      - それは前にやったんですが、1枚4秒かかってラインが詰まるのでやめました。
  - type: constraint
    text: 倉庫が稼働している9時から18時の間はデプロイ禁止。
    quotes:
      - 倉庫が動いている9時から18時の間はデプロイ禁止になっています。
