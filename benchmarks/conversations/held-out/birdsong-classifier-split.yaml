repo: git.example.com/reedbed/chirp
time: 2026-04-28T10:15:00+10:00
messages:
  - user: |
      val f1 is .96 and on the new field recordings we get like .71. is it overfitting? should i add dropout
  - assistant: |
      Possibly, or the new recordings are noisier. Let me check the split before changing the model.
  - command: python scripts/audit_split.py
    ok: true
    output: 'recordings present in both train and val: 1893 / 2010'
  - edit: data/split.py
  - command: python train.py --config small.yaml
    ok: true
    output: val_f1=0.73 field_f1=0.72
  - assistant: |
      Validation was inflated by leakage: clips were shuffled after slicing, so five-second windows from the same recording landed in both train and val. Split by recorder site, val is 0.73, in line with the field set.
  - user: |
      ouch. ok from here on every split is grouped by site, i dont want to see a random split in this repo again
  - assistant: |
      Understood. To win some accuracy back I could add pitch-shift augmentation.
  - user: |
      did that in feb, it made the two thornbill species indistinguishable since pitch is basically all that separates them. took it out
  - assistant: |
      Then I'd try mixing in background noise. I can't promise it helps.
  - user: |
      sure, just 5 epochs for now, and use gpu 1, im on 0
  - command: CUDA_VISIBLE_DEVICES=1 python train.py --config noise.yaml --epochs 5 --detach
    ok: true
    output: started run 88
  - assistant: |
      Run 88 has started.
memories:
  - type: diagnosis
    text: Validation F1 was inflated (0.96 against 0.71 in the field) because windows of the same recording were in both train and validation.
    quotes:
      - 'Validation was inflated by leakage: clips were shuffled after slicing, so five-second windows from the same recording landed in both train and val.'
  - type: constraint
    text: Dataset splits must be grouped by recorder site, never random.
    quotes:
      - from here on every split is grouped by site
  - type: rejected_approach
    text: Pitch-shift augmentation was tried and removed because it made the two thornbill species indistinguishable.
    quotes:
      - did that in feb, it made the two thornbill species indistinguishable since pitch is basically all that separates them. took it out
