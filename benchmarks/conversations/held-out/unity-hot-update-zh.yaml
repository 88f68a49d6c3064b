repo: git.example.com/yunque/card-client
time: 2026-08-05T20:45:00+08:00
messages:
  - user: |
      抽卡动画在低端安卓上第一次播会卡一秒多，第二次就没事了，我猜是贴图太大
  - command: python tools/read_profile.py captures/gacha.data
    ok: true
    output: Shader.CreateGPUProgram 1140ms; Texture upload 22ms
  - assistant: |
      贴图上传只占 22ms。我把相关 shader 变体放到加载页预热，你再试试。
  - edit: Assets/Scripts/Boot/ShaderWarmup.cs
  - user: |
      不卡了，三台测试机都试了
  - assistant: |
      那就确认了：抽卡首次卡顿是特效 shader 变体在首次使用时现场编译造成的，跟贴图无关。另外 Unity 新版本的预热接口更好用，要不要升级？
  - user: |
      不升，引擎锁死在 2021.3，发行那边的渠道 SDK 只适配到这个版本
  - assistant: |
      明白。
  - user: |
      对了你以后回我先说结论再说过程，我一般在手机上看，太长懒得翻
  - assistant: |
      好。结论：已修复，可以打包。
  - user: |
      打个 debug 包给我
  - command: ./build.sh android debug
    ok: true
    output: 'Build succeeded: out/card-debug.apk'
memories:
  - type: diagnosis
    text: 低端安卓上抽卡动画首次卡顿由 shader 变体现场编译造成，与贴图无关；在加载页预热后解决。
    quotes:
      - 抽卡首次卡顿是特效 shader 变体在首次使用时现场编译造成的
  - type: constraint
    text: Unity 锁定在 2021.3，因为发行方的渠道 SDK 只适配到该版本。
    quotes:
      - 引擎锁死在 2021.3，发行那边的渠道 SDK 只适配到这个版本
  - type: preference
    text: 用户希望回复先说结论再说过程。
    quotes:
      - 你以后回我先说结论再说过程
