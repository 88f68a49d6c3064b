repo: example.com/beidou/recsys
time: 2026-06-15T11:00:00+08:00
recalled:
  - 离线评估的主指标是 Recall@50。
messages:
  - user: |
      把昨晚两组实验结果汇总下
  - command: python report.py exp41 exp42
    ok: true
    output: exp41 dim=128 recall@50=0.312 p99=18ms; exp42 dim=512 recall@50=0.316 p99=47ms
  - assistant: |
      按之前的约定，离线主指标是 Recall@50。512 维高 0.004，p99 则从 18ms 涨到 47ms。
  - user: |
      召回这一层 p99 上限就是 30ms，没得商量。512 维不考虑了，涨那么点还超时，向量定 128 维
  - edit: configs/prod.yaml
  - assistant: |
      配置已更新。要不要试试量化？也许能把延迟降下来。
  - user: |
      再说吧。画个最近半年的点击率曲线
  - command: python plot.py ctr --months 6
    ok: true
    output: saved ctr.png
  - assistant: |
      画好了，四月初有个明显的断崖。
  - user: |
      那个不是模型的事，4 月 8 号埋点换了新 SDK，前后的点击率没法直接比。图上加条竖线就行
  - edit: plot.py
  - assistant: |
      已加上标注。
memories:
  - type: constraint
    text: 召回层的 p99 延迟上限是 30ms。
    quotes:
      - 召回这一层 p99 上限就是 30ms
  - type: rejected_approach
    text: 512 维向量被否决，因为召回提升很小且延迟超限。
    quotes:
      - 512 维不考虑了，涨那么点还超时
  - type: decision
    text: 召回向量定为 128 维。
    quotes:
      - 向量定 128 维
  - type: event
    text: 2026 年 4 月 8 日埋点换了新 SDK，前后的点击率不能直接比较。
    quotes:
      - 4 月 8 号埋点换了新 SDK，前后的点击率没法直接比
