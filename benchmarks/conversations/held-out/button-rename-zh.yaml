repo: git.example.com/muyu/admin-web
time: 2026-10-21T11:11:00+08:00
recalled:
  - '提交信息用中文，格式为“类型: 描述”。'
messages:
  - user: |
      用户列表页那个“导出”按钮改成“导出当前页”
  - edit: src/views/UserList.vue
  - assistant: |
      改好了。
  - user: |
      把它挪到搜索框左边
  - edit: src/views/UserList.vue
  - user: |
      呃不好看，还是放回去吧
  - edit: src/views/UserList.vue
  - command: npm run lint
    ok: false
    output: UserList.vue 12:7 'left' is assigned a value but never used
  - assistant: |
      报错是因为我刚才留了一个没用的变量，已经删掉。
  - edit: src/views/UserList.vue
  - user: |
      产品说以后没准要做全量导出，也不知道真的假的。先提交吧，别推
  - command: 'git commit -am ''fix: 调整导出按钮文案'''
    ok: true
    output: 1 file changed
  - assistant: |
      已提交，按约定用了“类型: 描述”的中文格式，没有推送。
memories: []
