repo: example.com/jinqiao/oa
time: 2026-09-22T15:00:00+08:00
messages:
  - user: |
      审批列表加个导出，顺便把图标换成 iconfont 的在线链接
  - edit: src/views/Approval.vue
  - assistant: |
      导出加好了，图标改成了 CDN 引用。
  - user: |
      等下，我傻了，客户是纯内网部署，任何资源都不能走外网 CDN，图标改回本地
  - edit: index.html
  - assistant: |
      已改回。导出的查询我用了 MySQL 的 GROUP_CONCAT。
  - user: |
      生产库是达梦，只有本地开发才用 MySQL，你在 Java 里拼吧
  - edit: server/ApprovalService.java
  - command: mvn -q test
    ok: true
    output: 'Tests run: 52, Failures: 0'
  - assistant: |
      改好了，测试通过。
  - user: |
      这个弹窗点遮罩不要关。提交信息你随便写
  - edit: src/views/Approval.vue
  - command: git commit -am "审批列表支持导出"
    ok: true
    output: 3 files changed
  - assistant: |
      已提交。
memories:
  - type: constraint
    text: 客户是纯内网部署，任何资源都不能走外网 CDN。
    quotes:
      - 客户是纯内网部署，任何资源都不能走外网 CDN
  - type: fact
    text: 生产数据库是达梦，只有本地开发用 MySQL。
    quotes:
      - 生产库是达梦，只有本地开发才用 MySQL
