repo: example.com/mantou/miniapp
time: 2026-05-06T14:10:00+08:00
messages:
  - user: |
      首页那个领券按钮往下挪一点，挡住 banner 了
  - edit: pages/index/index.wxss
  - assistant: |
      下移了 24rpx。
  - user: |
      再来点。颜色先别动
  - edit: pages/index/index.wxss
  - assistant: |
      现在是 40rpx。
  - user: |
      隔壁组老王说小程序就该全用 Taro 写，真的假的
  - assistant: |
      要发多端的话 Taro 有优势，只做微信则原生更简单。也可以考虑先把公共样式抽成变量。
  - user: |
      哦 随便问问。以后周五谁提需求谁请奶茶哈哈哈
  - assistant: |
      那需求应该会少很多。按钮位置还要调吗？
  - user: |
      不用了
memories: []
