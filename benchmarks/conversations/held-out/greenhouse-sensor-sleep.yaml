repo: git.example.com/fernwick/node-firmware
time: 2026-03-09T09:42:00+01:00
recalled:
  - The greenhouse nodes are built on the STM32L072.
messages:
  - user: |
      batteries on the bench nodes are dead after 9 days, should be more like a year. meter says 1.9mA while its supposedly asleep
  - assistant: |
      That's far too high for stop mode on the STM32L072. It could be the debug block staying powered, or a floating pin. I'll check the sleep path.
  - command: rg -n "DBGMCU|EnterSTOP|flash_" src/power.c
    ok: true
    output: '41: HAL_DBGMCU_DisableDBGStopMode(); 58: HAL_PWR_EnterSTOPMode(...)'
  - assistant: |
      Debug is already off. PB6 stays high going into sleep while the soil probe's rail is cut, so I'll set the I2C pins to analog first. Can you measure this build?
  - edit: src/power.c
  - command: make flash
    ok: true
    output: Verified OK
  - user: |
      4uA!! and stable
  - assistant: |
      That settles it. The sleep drain came from the I2C pins back-powering the unpowered soil probe through its protection diodes. They now go to analog mode before the rail is switched off.
  - assistant: |
      While I'm here, I could move the sample buffer to the heap and size it from config.
  - user: |
      no malloc in this firmware, anywhere. these things run for years without a reboot and nobody is driving out to a farm over fragmentation
  - assistant: |
      Leaving it static.
  - user: |
      bump it to 64 entries tho. and watch the image size, the bootloader on the units we already shipped only takes 88K and we cant update it
  - edit: src/samples.h
  - command: make size
    ok: true
    output: text 81204 data 412 bss 9930
  - assistant: |
      The buffer holds 64 entries and the image is about 80K.
memories:
  - type: diagnosis
    text: The nodes' 1.9 mA sleep drain was caused by I2C pins back-powering the unpowered soil probe; setting them to analog before cutting the rail fixes it.
    quotes:
      - The sleep drain came from the I2C pins back-powering the unpowered soil probe through its protection diodes.
  - type: constraint
    text: The firmware must not use malloc, because nodes run for years without a reboot and fragmentation is unacceptable.
    quotes:
      - no malloc in this firmware, anywhere
  - type: constraint
    text: Firmware images must fit in 88K, the limit of the shipped bootloader, which cannot be updated.
    quotes:
      - the bootloader on the units we already shipped only takes 88K and we cant update it
