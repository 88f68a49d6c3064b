repo: example.com/xiaolu/crm
time: 2026-04-28T15:50:00+08:00
recalled:
  - 前端组件库用 Ant Design。
messages:
  - user: |
      造 20 条客户假数据，下午演示用。手机号都得是 138 开头，不要出现真名
  - edit: mock/customers.json
  - assistant: |
      生成好了。组件库用的是 Ant Design，字段已按 Table 的列对齐。
  - user: |
      备注那列随便填点像样的
  - assistant: |
      比如“客户要求必须周一回访”“从不接陌生电话”“已决定续约”。
  - user: |
      哈哈可以。产品说以后可能要做海外版，谁知道呢
  - assistant: |
      要提前引入 i18n 吗？
  - user: |
      八字没一撇呢，先把服务起起来
  - command: npm run dev
    ok: true
    output: ready in 812ms
  - assistant: |
      起好了。
memories: []
