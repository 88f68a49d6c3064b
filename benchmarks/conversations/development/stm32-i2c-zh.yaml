repo: example.com/ruifeng/meter
time: 2026-07-20T10:30:00+08:00
messages:
  - user: |
      温度传感器偶尔读出来 0xFF。手册这么写的：
      “上电后必须等待 15ms 方可通信。禁止在转换期间写配置寄存器。SDA 不得悬空。”
  - assistant: |
      可能是上电等待不够，我先加到 50ms。
  - edit: Core/Src/temp.c
  - user: |
      烧了，没用，一样
  - assistant: |
      那看看波形？上升沿有多慢？
  - user: |
      示波器量了 1.1us 左右
  - assistant: |
      400kHz 要求 300ns 以内。读到 0xFF 是因为板上 10k 上拉太弱，400kHz 下上升沿太慢，降到 100kHz 试试。
  - edit: Core/Src/i2c.c
  - user: |
      跑了两万次一次没错，确实是这个。板子都量产了改不了电阻，I2C 以后就固定 100kHz
  - assistant: |
      好。我顺便用 CubeMX 重新生成一下初始化代码？
  - user: |
      千万别，这个工程不能用 CubeMX 重新生成，会把手改的时钟配置冲掉。把刚才那 50ms 撤了就行
  - edit: Core/Src/temp.c
  - assistant: |
      已撤回。
memories:
  - type: diagnosis
    text: 温度传感器偶尔读到 0xFF，是因为 10k 上拉太弱，400kHz 下上升沿太慢。
    quotes:
      - 读到 0xFF 是因为板上 10k 上拉太弱，400kHz 下上升沿太慢
  - type: decision
    text: I2C 固定为 100kHz，因为板子已量产无法改上拉电阻。
    quotes:
      - I2C 以后就固定 100kHz
  - type: constraint
    text: 工程不能用 CubeMX 重新生成，否则会冲掉手改的时钟配置。
    quotes:
      - 这个工程不能用 CubeMX 重新生成，会把手改的时钟配置冲掉
