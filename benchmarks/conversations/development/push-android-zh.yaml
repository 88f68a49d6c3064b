repo: example.com/paotui/rider
time: 2026-08-14T09:35:00+08:00
messages:
  - user: |
      骑手反馈锁屏一会儿轨迹就断了，都投诉到老板那了
  - assistant: |
      可能是定位权限只给了“使用期间”。
  - user: |
      查过了，都是始终允许
  - command: python tools/parse_log.py rider-0813.log
    ok: true
    output: '10:42:07 screen off; 10:47:09 LocationService stopped: app idle'
  - assistant: |
      轨迹中断是因为定位跑在普通后台服务里，锁屏五分钟后被系统回收。我改成前台服务。
  - edit: app/src/main/java/track/LocationService.kt
  - user: |
      装上锁屏骑了四十分钟，一个点没丢，就是它
  - assistant: |
      好。要不要换成 Google 的 FusedLocationProvider？更省电。
  - user: |
      用不了啊，骑手手里基本都是没有谷歌服务的国产机
  - assistant: |
      那保持现状。这里还有几种省电思路，我从原理讲起……
  - user: |
      打住。我看东西喜欢先看结论，以后都把结论放第一句
  - assistant: |
      结论：暂时不用再改，耗电还没有数据。
  - user: |
      嗯 打个包
  - command: ./gradlew assembleRelease
    ok: true
    output: BUILD SUCCESSFUL
memories:
  - type: diagnosis
    text: 锁屏后轨迹中断，是因为定位运行在普通后台服务中，五分钟后被系统回收。
    quotes:
      - 轨迹中断是因为定位跑在普通后台服务里，锁屏五分钟后被系统回收
  - type: fact
    text: 骑手基本都使用没有谷歌服务的国产手机。
    quotes:
      - 骑手手里基本都是没有谷歌服务的国产机
  - type: preference
    text: 用户希望回复总是把结论放在第一句。
    quotes:
      - 我看东西喜欢先看结论，以后都把结论放第一句
