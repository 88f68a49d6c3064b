repo: git.example.com/lanqiao/pay-service
time: 2026-05-11T10:20:00+08:00
messages:
  - user: |
      昨晚又有两笔退款给用户退了两次，帮我查一下
  - command: rg 'refund_id=RF8812' logs/callback.log
    ok: true
    output: 23:14:02 recv pod-a; 23:14:07 recv pod-b; 23:14:09 credited; 23:14:11 credited
  - assistant: |
      同一条回调收到了两次，间隔五秒。我先写个并发用例复现一下。
  - edit: src/test/java/RefundCallbackTest.java
  - command: mvn -q test -Dtest=RefundCallbackTest
    ok: false
    output: expected 1 ledger row but was 2
  - assistant: |
      复现了。重复退款的原因是回调处理先查状态再入账，两步不在同一个事务里，渠道重发时两个实例都能通过检查。可以加一把 Redis 分布式锁。
  - user: |
      别，Redis 锁去年上过，主从一切换锁就丢，照样重复，后来撤了
  - assistant: |
      那在流水表上给 refund_id 加唯一索引，冲突就直接返回成功？
  - user: |
      行，幂等就靠 refund_id 唯一索引，数据库兜底最省心
  - edit: db/migration/V58__ledger_refund_unique.sql
  - edit: src/main/java/RefundCallback.java
  - command: mvn -q test
    ok: true
    output: 'Tests run: 212, Failures: 0'
  - assistant: |
      测试通过。要我在线上执行迁移吗？
  - user: |
      不用，把 SQL 贴给我。线上的表结构变更一律走 DBA 工单，咱们自己不能跑
  - assistant: |
      好的：ALTER TABLE ledger ADD UNIQUE KEY uk_refund (refund_id); 执行前要先清掉那两条重复记录。
  - user: |
      收到，我先去吃饭
memories:
  - type: diagnosis
    text: 重复退款是因为回调处理的查状态和入账不在同一事务，渠道重发时两个实例都能通过检查。
    quotes:
      - 重复退款的原因是回调处理先查状态再入账，两步不在同一个事务里，渠道重发时两个实例都能通过检查
  - type: rejected_approach
    text: 用 Redis 锁防止重复退款已试过并撤掉：主从切换会丢锁。
    quotes:
      - Redis 锁去年上过，主从一切换锁就丢，照样重复，后来撤了
  - type: decision
    text: 退款幂等依靠流水表 refund_id 唯一索引，由数据库兜底。
    quotes:
      - 幂等就靠 refund_id 唯一索引，数据库兜底最省心
  - type: constraint
    text: 线上表结构变更必须走 DBA 工单，不能自行执行。
    quotes:
      - 线上的表结构变更一律走 DBA 工单，咱们自己不能跑
