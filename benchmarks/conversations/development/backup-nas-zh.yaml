repo: example.com/shiguang/ops
time: 2026-11-24T22:05:00+08:00
messages:
  - user: |
      备份脚本手动跑没问题，crontab 里就是空文件，搞了一晚上了
  - assistant: |
      多半是备份目录的权限问题。
  - command: tail -1 logs/backup.err
    ok: true
    output: 'backup.sh: line 9: pg_dump: command not found'
  - assistant: |
      不是权限。备份为空是因为 cron 的 PATH 里没有 pg_dump 所在的目录。
  - edit: backup.sh
  - command: env -i /bin/sh backup.sh
    ok: true
    output: wrote 2.3G, restore check ok
  - assistant: |
      用绝对路径后，空环境下也能备份并通过恢复校验。旧备份保留 7 天可以吗？
  - user: |
      太短，等保要求备份至少留 180 天
  - edit: backup.sh
  - assistant: |
      改成 180 天了。我也可以用 Python 重写。
  - user: |
      这个不用。不过说真的，超过五十行的脚本我都更愿意用 Python 而不是 bash，以后你写新的注意下
  - assistant: |
      好的。
memories:
  - type: diagnosis
    text: 定时备份生成空文件，是因为 cron 的 PATH 中没有 pg_dump 所在目录。
    quotes:
      - 备份为空是因为 cron 的 PATH 里没有 pg_dump 所在的目录
  - type: constraint
    text: 等保要求备份至少保留 180 天。
    quotes:
      - 等保要求备份至少留 180 天
  - type: preference
    text: 超过五十行的脚本，用户更愿意用 Python 而不是 bash。
    quotes:
      - 超过五十行的脚本我都更愿意用 Python 而不是 bash
