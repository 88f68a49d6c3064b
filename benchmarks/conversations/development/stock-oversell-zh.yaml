repo: example.com/maitian/mall
time: 2026-03-12T20:10:00+08:00
messages:
  - user: |
      秒杀又超卖了 3 件，库存 100 卖出去 103
  - assistant: |
      我看下扣减逻辑。
  - command: rg -n "GetStock" internal/order
    ok: true
    output: 'create.go:61: left := replica.GetStock(ctx, sku)'
  - assistant: |
      超卖是因为下单前从从库读库存，主从延迟时读到的是旧值。可以加分布式锁。
  - user: |
      分布式锁去年双十一用过，吞吐直接掉到三分之一，不会再用了
  - assistant: |
      那就在主库用 UPDATE ... WHERE stock >= n，看影响行数。
  - user: |
      行，扣库存统一走主库条件更新
  - edit: internal/order/create.go
  - command: go test ./internal/order -run TestConcurrentBuyWithLag
    ok: true
    output: ok, 2000 buyers, sold=100
  - assistant: |
      模拟主从延迟、两千并发，正好卖出 100 件。要在线上补个索引吗？我可以直接执行。
  - user: |
      你可别，线上改表都得提工单给 DBA 执行。SQL 发我就行
  - assistant: |
      `ALTER TABLE stock ADD INDEX idx_sku (sku_id);`
  - user: |
      收到
memories:
  - type: diagnosis
    text: 秒杀超卖是因为下单前从从库读库存，主从延迟时读到旧值。
    quotes:
      - 超卖是因为下单前从从库读库存，主从延迟时读到的是旧值
  - type: rejected_approach
    text: 扣库存不再用分布式锁，因为去年双十一用过，吞吐掉到三分之一。
    quotes:
      - 分布式锁去年双十一用过，吞吐直接掉到三分之一，不会再用了
  - type: decision
    text: 扣库存统一使用主库条件更新。
    quotes:
      - 扣库存统一走主库条件更新
  - type: constraint
    text: 线上改表必须提工单由 DBA 执行。
    quotes:
      - 线上改表都得提工单给 DBA 执行
