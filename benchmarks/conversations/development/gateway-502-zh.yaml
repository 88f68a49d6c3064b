repo: example.com/haitang/gateway
time: 2026-05-19T19:02:00+08:00
messages:
  - user: |
      又 502 了！！烦死
      ```
      [error] upstream prematurely closed connection while reading response header, upstream: "http://app:3000/api/cart"
      ```
  - assistant: |
      可能是 app 被 OOM 杀掉了。
  - command: kubectl get pods -l app=api
    ok: true
    output: api-6c9 Running RESTARTS 0
  - user: |
      根本没重启过，别瞎猜
  - command: rg -n "keepalive_timeout|keepAliveTimeout" .
    ok: true
    output: 'nginx/upstream.conf:7: keepalive_timeout 60s;'
  - assistant: |
      502 的原因是 Node 默认 5 秒就关闭空闲连接，而 nginx 会复用 60 秒，请求正好撞上被关闭的连接。我把 Node 调到 65 秒。
  - edit: src/server.js
  - command: ./bench/idle-reuse.sh
    ok: true
    output: 'before: 37/5000 failed; after: 0/5000 failed'
  - assistant: |
      复现脚本从 37 次失败降到 0。现在发布吗？
  - user: |
      看看几点了，每天 18 点到 21 点是下单高峰，不允许发版。先上预发
  - command: ./deploy.sh staging
    ok: true
    output: rolled out
  - assistant: |
      预发已更新。
  - user: |
      提醒你一句 预发和线上连的是同一个 Redis，别手贱清缓存
  - assistant: |
      明白，不会清。
memories:
  - type: diagnosis
    text: 网关偶发 502 是因为 Node 5 秒就关闭空闲连接，而 nginx 会复用连接 60 秒。
    quotes:
      - 502 的原因是 Node 默认 5 秒就关闭空闲连接，而 nginx 会复用 60 秒
  - type: constraint
    text: 每天 18 点到 21 点是下单高峰，不允许发版。
    quotes:
      - 每天 18 点到 21 点是下单高峰，不允许发版
  - type: fact
    text: 预发和线上连接同一个 Redis。
    quotes:
      - 预发和线上连的是同一个 Redis
