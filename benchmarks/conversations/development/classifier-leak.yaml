repo: example.com/dermaset/triage
time: 2026-05-04T15:30:00+01:00
messages:
  - user: |
      val AUC is 0.99 and the external set gives 0.81. That can't be right.
  - assistant: |
      Different scanners could explain it; colour normalisation should close the gap.
  - command: python eval.py --colour-norm
    ok: true
    output: val 0.99 external 0.81
  - assistant: |
      No change, so I was wrong about that. Checking the split.
  - command: python tools/overlap.py
    ok: true
    output: 1412 of 1630 validation patients also appear in train
  - assistant: |
      The validation score was inflated by images of the same patient landing in both train and validation.
  - edit: triage/split.py
  - command: python train.py --quick && python eval.py
    ok: true
    output: val 0.83 external 0.82
  - user: |
      There it is. Painful, but honest. Every split is by patient ID from now on.
  - assistant: |
      Shall I log sample predictions to Weights & Biases so you can browse them?
  - user: |
      Metrics yes, pictures no: under the hospital agreement the images may not be uploaded to any third-party service.
  - edit: triage/logging.py
  - assistant: |
      Only scalars are logged.
  - user: |
      Run three seeds tonight, and don't bother with the big model.
  - assistant: |
      Queued.
memories:
  - type: diagnosis
    text: Validation AUC was inflated because images of the same patient appeared in both train and validation.
    quotes:
      - The validation score was inflated by images of the same patient landing in both train and validation.
  - type: decision
    text: All data splits are made by patient ID.
    quotes:
      - Every split is by patient ID from now on.
  - type: constraint
    text: The hospital agreement forbids uploading the images to any third-party service.
    quotes:
      - under the hospital agreement the images may not be uploaded to any third-party service
