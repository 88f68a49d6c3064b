repo: git.example.com/beichen/data-jobs
time: 2026-12-14T09:15:00+08:00
recalled:
  - 日报任务由 Airflow 调度。
messages:
  - user: |
      麻烦新增一个门店库存日报，每天凌晨两点跑，取 ods_stock 前一天的分区。
  - edit: dags/store_stock_daily.py
  - assistant: |
      已添加，和其他日报一样由 Airflow 调度。不过我看历史分区的生成时间都在四点以后。
  - user: |
      哦对，我忘了，ERP 那边每天四点半左右才把库存同步完。那两点作废，改成等分区就绪再跑吧。
  - edit: dags/store_stock_daily.py
  - command: airflow dags test store_stock_daily 2026-12-13
    ok: true
    output: success, 412 stores
  - assistant: |
      改成了分区传感器，试跑得到 412 家门店。
  - user: |
      多了，应该是 398 家。9 开头的门店编号都是测试店，任何报表都得排除掉。
  - edit: sql/store_stock_daily.sql
  - command: airflow dags test store_stock_daily 2026-12-13
    ok: true
    output: success, 398 stores
  - assistant: |
      现在是 398 家。
  - user: |
      好的。第一封先只发给我，我核对一下格式。
  - assistant: |
      好，首次运行只发给你。
memories:
  - type: fact
    text: ERP 每天四点半左右才完成库存同步（ods_stock）。
    quotes:
      - ERP 那边每天四点半左右才把库存同步完
  - type: constraint
    text: 编号以 9 开头的门店是测试店，所有报表都必须排除。
    quotes:
      - 9 开头的门店编号都是测试店，任何报表都得排除掉
