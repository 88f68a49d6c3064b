repo: example.com/lvye/planter
time: 2026-02-27T19:20:00+08:00
messages:
  - user: |
      一浇水板子就重启
      ```
      rst:0xc (SW_CPU_RESET),boot:0x13
      Brownout detector was triggered
      ```
  - assistant: |
      重启是因为水泵启动的瞬间电流把电压拉低，触发了欠压保护。可以关掉欠压检测，或者用 PWM 缓启动。
  - user: |
      关检测不行，之前这么干把 flash 写坏过。试下缓启动
  - edit: main/pump.c
  - command: idf.py flash && python tools/cycle.py 200
    ok: true
    output: 200 cycles, 0 resets
  - assistant: |
      连续开关 200 次没有重启。
  - user: |
      牛。状态灯帮我换到 GPIO4
  - assistant: |
      好的，代码里 GPIO4 目前没有用到。
  - user: |
      啊不对，GPIO4 在板子上是直接接地的，画板时画错了，换 GPIO5
  - edit: main/pins.h
  - assistant: |
      已改到 GPIO5。
memories:
  - type: diagnosis
    text: 浇水时重启是因为水泵启动电流拉低电压，触发欠压保护。
    quotes:
      - 重启是因为水泵启动的瞬间电流把电压拉低，触发了欠压保护
  - type: rejected_approach
    text: 不采用关闭欠压检测的办法，因为之前这样做写坏过 flash。
    quotes:
      - 关检测不行，之前这么干把 flash 写坏过
  - type: fact
    text: 由于画板错误，GPIO4 在板子上直接接地。
    quotes:
      - GPIO4 在板子上是直接接地的，画板时画错了
