repo: example.com/voxlab/asr
time: 2026-03-21T22:15:00-07:00
messages:
  - user: |
      loss goes nan again
      ```
      step 3180 loss 1.92 grad_norm 3.1
      step 3190 loss 1.88 grad_norm 2.9
      step 3200 loss nan grad_norm nan
      UserWarning: lr_scheduler.step() must be called after optimizer.step()
      ```
  - assistant: |
      The cause is most likely fp16 overflow. Switching to bf16 should fix it.
  - user: |
      cant, our cluster is all V100s
  - assistant: |
      Then I'll replay that step in fp32 to check.
  - command: python train.py --resume 3190 --fp32 --steps 20
    ok: false
    output: step 3200 loss inf
  - assistant: |
      So it isn't precision. I'll look at the batch.
  - command: python tools/dump_batch.py 3200
    ok: true
    output: 'clip 88213: frames=11 target_len=46'
  - assistant: |
      The NaN comes from clips with fewer frames than transcript tokens, which make the CTC loss infinite.
  - edit: data/filters.py
  - command: python train.py --resume 3190 --steps 500
    ok: true
    output: step 3690 loss 1.71; 14 clips skipped
  - user: |
      finally. did u filter eval too
  - assistant: |
      The filter is in the shared loader, so yes.
  - user: |
      undo that part. the eval set is frozen, it never gets filtered or edited or we cant compare with the published numbers
  - edit: data/filters.py
  - assistant: |
      It now applies to training only.
  - user: |
      k kick it off and ping me when its at 5k
memories:
  - type: fact
    text: The training cluster has only V100 GPUs.
    quotes:
      - our cluster is all V100s
  - type: diagnosis
    text: NaN training loss was caused by clips with fewer frames than transcript tokens, which make the CTC loss infinite.
    quotes:
      - The NaN comes from clips with fewer frames than transcript tokens, which make the CTC loss infinite.
  - type: constraint
    text: The eval set is frozen and must never be filtered or edited, so that results stay comparable with published numbers.
    quotes:
      - the eval set is frozen, it never gets filtered or edited or we cant compare with the published numbers
