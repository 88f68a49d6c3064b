repo: example.com/yunque/roguelike
time: 2026-04-03T21:30:00+08:00
messages:
  - user: |
      存档系统要重写，你看看现在的 SaveManager
  - command: wc -l Assets/Scripts/SaveManager.cs
    ok: true
    output: '412'
  - assistant: |
      现在是把整个场景状态序列化。可以换成 JSON、MessagePack 或者 SQLite。
  - user: |
      SQLite 上个月试过，原生插件在 Switch 上编不过，放弃了
  - assistant: |
      那 MessagePack 体积小，JSON 方便排查。
  - user: |
      存档就用 JSON 吧，玩家反馈 bug 时我们能直接打开看
  - assistant: |
      好。旧的二进制存档要不要直接废弃？
  - user: |
      想啥呢，抢先体验版的老存档以后每个版本都得能读，商店页上答应过的
  - edit: Assets/Scripts/SaveManager.cs
  - edit: Assets/Scripts/LegacySaveReader.cs
  - command: ./run-tests.sh Save
    ok: true
    output: 15 passed
  - assistant: |
      I've rewritten the manager and added a legacy reader. All 15 tests pass.
  - user: |
      怎么突然说英文了，跟我说话一律用中文
  - assistant: |
      抱歉。新存档和旧档读取都写好了，15 个测试通过。
  - user: |
      要是以后上云存档会不会冲突？算了到时候再说
memories:
  - type: rejected_approach
    text: 存档试过 SQLite，因原生插件在 Switch 上编译不过而放弃。
    quotes:
      - SQLite 上个月试过，原生插件在 Switch 上编不过，放弃了
  - type: decision
    text: 存档采用 JSON，便于玩家反馈 bug 时直接打开查看。
    quotes:
      - 存档就用 JSON 吧，玩家反馈 bug 时我们能直接打开看
  - type: constraint
    text: 以后每个版本都必须能读取抢先体验版的老存档。
    quotes:
      - 抢先体验版的老存档以后每个版本都得能读
  - type: preference
    text: 用户要求一律用中文回复。
    quotes:
      - 跟我说话一律用中文
