repo: example.com/qingzhu/ui
time: 2026-09-29T13:45:00+08:00
messages:
  - user: |
      给 DatePicker 补一下文档，下面是昨天例会的记录，你参考着写：

      1. 2.x 从 9 月 28 日起停止维护，已发公告。
      2. 小陈觉得文档站太慢，想换框架，没讨论出结果。
      3. 会上定了，每个组件的文档都要中英文同时提交，缺一份不给合并。
      4. 下次团建吃火锅还是烧烤，待投票。
  - assistant: |
      我写中英文两份。
  - edit: docs/zh/date-picker.md
  - edit: docs/en/date-picker.md
  - command: pnpm docs:build
    ok: true
    output: build complete
  - assistant: |
      写好了，示例里用 moment 做格式化。
  - user: |
      换掉，我们早就因为包体积把 moment 踢掉了。这页的示例放三个就够
  - edit: docs/zh/date-picker.md
  - edit: docs/en/date-picker.md
  - assistant: |
      改用 Intl.DateTimeFormat，保留三个示例。
memories:
  - type: event
    text: 2.x 自 2026 年 9 月 28 日起停止维护。
    quotes:
      - 2.x 从 9 月 28 日起停止维护
  - type: constraint
    text: 每个组件的文档必须中英文同时提交，否则不予合并。
    quotes:
      - 每个组件的文档都要中英文同时提交，缺一份不给合并
  - type: rejected_approach
    text: moment 因包体积问题已被弃用。
    quotes:
      - 我们早就因为包体积把 moment 踢掉了
