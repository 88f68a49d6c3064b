repo: example.com/qinghe/dw
time: 2026-03-09T09:20:00+08:00
messages:
  - user: |
      日报里的 GMV 跟财务对不上，每天差个百分之三四，帮我看下 dws_trade_day.sql
  - assistant: |
      先怀疑退款被重复扣了，我查一下。
  - command: python tools/q.py checks/dup_refund.sql
    ok: true
    output: 0 rows
  - assistant: |
      退款没有重复。created_at 是什么时区？
  - user: |
      订单库存的都是 UTC，财务那边一直按北京时间的自然日算
  - assistant: |
      那就对上了：GMV 的差额是因为 dt 直接截取了 UTC 时间，凌晨八点前的订单被算到了前一天。
  - edit: models/dws_trade_day.sql
  - command: python tools/reconcile.py --days 7
    ok: true
    output: 7/7 days match, diff=0.00
  - user: |
      对上了，就是这个。那把历史的也刷一下
  - assistant: |
      从 2025 年 1 月开始全量回刷吗？
  - user: |
      别，已经关账的月份谁都不能重刷，审计要对数的。今天先刷三月的
  - command: python tools/backfill.py --from 2026-03-01
    ok: true
    output: 8 partitions written
  - assistant: |
      三月的 8 个分区已刷完。
  - user: |
      好 辛苦
memories:
  - type: fact
    text: 订单库里的时间都以 UTC 存储。
    quotes:
      - 订单库存的都是 UTC
  - type: fact
    text: 财务按北京时间的自然日统计。
    quotes:
      - 财务那边一直按北京时间的自然日算
  - type: diagnosis
    text: 日报 GMV 与财务不一致，是因为 dt 直接截取 UTC 时间，早八点前的订单被算到前一天。
    quotes:
      - GMV 的差额是因为 dt 直接截取了 UTC 时间，凌晨八点前的订单被算到了前一天
  - type: constraint
    text: 已关账月份的数据不能重刷，因为审计要对数。
    quotes:
      - 已经关账的月份谁都不能重刷，审计要对数的
