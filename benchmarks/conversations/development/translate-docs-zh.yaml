repo: example.com/songguo/blog
time: 2026-08-03T16:20:00+08:00
messages:
  - user: |
      帮我翻一下这段，别人项目的贡献指南，我就看看写法：
      All commits must be signed. Never force-push to main. We decided to use Bazel because Make did not scale. Reviews must be completed within two days.
  - assistant: |
      所有提交必须签名。禁止向 main 强制推送。我们决定使用 Bazel，因为 Make 无法应对规模增长。评审必须在两天内完成。
  - user: |
      第三句太生硬了，口语一点
  - assistant: |
      项目大了 Make 撑不住，所以我们换成了 Bazel。
  - user: |
      签名提交是不是挺麻烦的？
  - assistant: |
      配一次就好，用 SSH 密钥也能签。建议你的仓库也开启。
  - user: |
      嗯 回头看看吧
  - assistant: |
      好的。
memories: []
