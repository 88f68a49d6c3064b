time: 2026-04-17T11:05:00+08:00
messages:
  - user: |
      找出当前目录下大于 500M 的文件，命令咋写
  - assistant: |
      `find . -type f -size +500M -exec ls -lh {} +`
  - user: |
      按大小排一下，千万别删啊
  - assistant: |
      `find . -type f -size +500M -exec du -h {} + | sort -rh`，只读，不会删东西。
  - user: |
      报了个 Permission denied，是不是必须 root？
  - assistant: |
      不一定，只是有目录读不了。加上 `2>/dev/null` 可以忽略。
  - user: |
      好了 原来是几个电影 哈哈
  - assistant: |
      找到就好。
memories: []
