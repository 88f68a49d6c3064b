repo: git.example.com/reedbed/notebooks
time: 2026-08-27T15:55:00+02:00
messages:
  - user: |
      Please plot the training loss of runs 12 and 14 on the same axes.
  - edit: scratch/plot.py
  - command: python scratch/plot.py
    ok: true
    output: saved scratch/loss.png
  - assistant: |
      Saved to scratch/loss.png.
  - user: |
      Use a logarithmic y axis, and the legend must not cover the curves. It is for one slide, so it need not be beautiful.
  - edit: scratch/plot.py
  - command: python scratch/plot.py
    ok: true
    output: saved scratch/loss.png
  - assistant: |
      Updated. Run 14 has a small bump near step 3000, perhaps from a bad batch or the end of warm-up.
  - user: |
      I believe we changed the optimiser in that run. No, pardon me, I am thinking of a different project. Ignore that.
  - assistant: |
      Ignored. Shall I look into the bump?
  - user: |
      No, thank you. Export it as SVG and then delete the script.
  - command: python scratch/plot.py --svg && rm scratch/plot.py
    ok: true
    output: saved scratch/loss.svg
  - assistant: |
      Exported, and the script is deleted.
memories: []
