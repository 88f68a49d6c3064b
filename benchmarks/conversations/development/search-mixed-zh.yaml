repo: example.com/luoxia/wiki
time: 2026-11-02T10:05:00+08:00
messages:
  - user: |
      search 这块 review 一下，我打算上 Elasticsearch，就这么定了
  - assistant: |
      可以。需要单独的 JVM 进程，建议至少 2GB heap。部署环境有多少内存？
  - user: |
      呃 prod 就一台 2C4G 的机器，app 和 db 都在上面
  - assistant: |
      那会比较紧张。Postgres 的 pg_bigm 也能做中文搜索。
  - command: python bench/search.py --engine pg_bigm
    ok: true
    output: p95=38ms
  - user: |
      够快了。刚才说的不算，ES 不上了，内存扛不住，全文搜索走 pg_bigm
  - edit: migrations/019_search.sql
  - edit: wiki/search.py
  - assistant: |
      写好了，注释用的中文。
  - user: |
      btw 我个人习惯 code comment 都写英文，哪个项目都一样
  - edit: wiki/search.py
  - assistant: |
      已改成英文。
  - user: |
      lgtm
memories:
  - type: fact
    text: 生产环境只有一台 2 核 4G 的机器，应用和数据库都在上面。
    quotes:
      - prod 就一台 2C4G 的机器
  - type: rejected_approach
    text: 不使用 Elasticsearch，因为生产机器内存不够。
    quotes:
      - ES 不上了，内存扛不住
  - type: decision
    text: 全文搜索使用 pg_bigm。
    quotes:
      - 全文搜索走 pg_bigm
  - type: preference
    text: 用户在所有项目中都习惯用英文写代码注释。
    quotes:
      - 我个人习惯 code comment 都写英文
