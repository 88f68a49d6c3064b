repo: example.com/fadian/assistant
time: 2026-10-13T10:25:00+08:00
recalled:
  - 向量库用的是 Milvus。
messages:
  - user: |
      跑下两种切分方式的对比
  - command: python eval.py --chunk fixed512,article
    ok: true
    output: fixed512 hit@5=0.71; article hit@5=0.86
  - assistant: |
      向量库用的是 Milvus，两组索引参数相同。按条款切是 0.86，定长是 0.71。
  - user: |
      差这么多。定长切分老把一条法规拦腰截断，弃了，以后就按条款切
  - edit: ingest/chunk.py
  - assistant: |
      已切换。重排可以调用云端 API，效果可能更好。
  - user: |
      律所的文档一个字都不能发给外部接口，这是签了保密协议的
  - assistant: |
      那只能本地部署重排模型。
  - user: |
      先不急。听说有人把整本法典直接塞上下文，也不知道靠不靠谱。对了 11 月 20 号客户终验，你先把评测表整理出来
  - edit: reports/eval.md
  - assistant: |
      评测表整理好了。
memories:
  - type: rejected_approach
    text: 定长切分被弃用，因为会把一条法规从中间截断。
    quotes:
      - 定长切分老把一条法规拦腰截断，弃了
  - type: decision
    text: 文档按条款切分。
    quotes:
      - 以后就按条款切
  - type: constraint
    text: 根据保密协议，律所的文档不能发给任何外部接口。
    quotes:
      - 律所的文档一个字都不能发给外部接口
  - type: event
    text: 客户终验定在 2026 年 11 月 20 日。
    quotes:
      - 11 月 20 号客户终验
