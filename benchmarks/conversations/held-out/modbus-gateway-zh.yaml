repo: git.example.com/hengtai/rs485-gateway
time: 2026-02-03T14:26:00+08:00
messages:
  - user: |
      网关读电表偶尔 CRC 错，大概百分之三。会不会是现场干扰？
  - assistant: |
      有可能，不过先看看你抓的逻辑分析仪波形。
  - command: python tools/decode.py captures/bad.csv
    ok: true
    output: last byte truncated in 31/31 bad frames; DE low before stop bit
  - edit: drivers/rs485.c
  - assistant: |
      出错帧的最后一个字节都被截断了。我把方向脚的切换从 TXE 中断改到了 TC 中断，麻烦烧录验证一下。
  - user: |
      跑了两万帧，零错误
  - assistant: |
      那就不是干扰。CRC 错误的根因是 485 方向脚在 TXE 中断里就被拉低，最后一个字节还没发完。现在链路稳了，波特率要不要提到 115200？
  - user: |
      提不了，现场那批老电表最高就 9600，一条总线上混着挂的
  - assistant: |
      好，保持 9600。
  - user: |
      调试打印关掉，出个 hex。B 版的板子三月十五号起就全换成 C 版了，到时候方向脚是 PA8，不过今天还是按 B 版编
  - command: make BOARD=revB DEBUG=0
    ok: true
    output: build/gateway.hex
  - assistant: |
      已生成 build/gateway.hex。
memories:
  - type: diagnosis
    text: 读电表偶发 CRC 错误是因为 485 方向脚在 TXE 中断里提前拉低，截断了最后一个字节；改到 TC 中断后解决。
    quotes:
      - CRC 错误的根因是 485 方向脚在 TXE 中断里就被拉低，最后一个字节还没发完
  - type: constraint
    text: 总线波特率不能超过 9600，因为现场混挂的老电表最高只支持 9600。
    quotes:
      - 现场那批老电表最高就 9600，一条总线上混着挂的
  - type: event
    text: 2026 年 3 月 15 日起 B 版板子全部换成 C 版，方向脚改为 PA8。
    quotes:
      - B 版的板子三月十五号起就全换成 C 版了，到时候方向脚是 PA8
