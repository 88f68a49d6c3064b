repo: git.example.com/zhiwei/kb-search
time: 2026-09-16T10:02:00+08:00
messages:
  - user: |
      制度问答的召回率一直上不去，你试试把切片从固定 500 字改成按条款切
  - edit: ingest/chunk.py
  - command: python eval.py --set dev
    ok: true
    output: recall@5 0.68 -> 0.83
  - assistant: |
      按条款切分后 dev 集 recall@5 从 0.68 升到 0.83。
  - user: |
      可以啊。再试下 HyDE
  - edit: retrieve/hyde.py
  - command: python eval.py --set dev --hyde
    ok: true
    output: recall@5 0.82, p95 3.4s (was 0.6s)
  - assistant: |
      召回没涨，p95 从 0.6 秒变成 3.4 秒。
  - user: |
      那 HyDE 不要了，白白多三秒还没收益。切片就定按条款切，固定长度老把一条规定劈成两半
  - command: git clean -f retrieve/hyde.py
    ok: true
    output: Removing retrieve/hyde.py
  - assistant: |
      已删除。换一个云端的 embedding 接口也许还能再涨一点。
  - user: |
      想都别想，客户的文档不能出内网，模型只能用本地部署的
  - assistant: |
      明白，继续用本地模型。
  - user: |
      把刚才的结果整理成表格，我下午汇报用
  - edit: reports/chunking.md
  - assistant: |
      整理好了，在 reports/chunking.md。
memories:
  - type: decision
    text: 制度文档按条款切片，因为固定长度会把一条规定切成两半；recall@5 从 0.68 升到 0.83。
    quotes:
      - 切片就定按条款切，固定长度老把一条规定劈成两半
  - type: rejected_approach
    text: HyDE 试过后放弃：延迟增加约三秒，召回没有提升。
    quotes:
      - HyDE 不要了，白白多三秒还没收益
  - type: constraint
    text: 客户文档不能出内网，只能使用本地部署的模型。
    quotes:
      - 客户的文档不能出内网，模型只能用本地部署的
