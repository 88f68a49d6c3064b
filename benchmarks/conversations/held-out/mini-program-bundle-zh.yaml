repo: git.example.com/taoyuan/order-miniapp
time: 2026-03-24T15:30:00+08:00
recalled:
  - 接口请求统一走 utils/request.ts。
messages:
  - user: |
      上传又提示主包超了，2.3M，看看能砍啥
  - command: npm run analyze
    ok: true
    output: echarts 780KB; assets/banner 410KB; pages 690KB
  - assistant: |
      大头是 echarts 和 banner 图。echarts 只有会员账单页在用。
  - user: |
      那账单页挪到分包。以后新页面都放分包，主包只留首页和点餐页，不然隔三差五就超
  - edit: app.json
  - assistant: |
      挪好了，请求仍然统一走 utils/request.ts。banner 图我打算传到 CDN 的 /banner/ 下，沿用原文件名。
  - user: |
      文件名带上 hash 吧，我们那个 CDN 缓存三十天而且没开刷新权限，同名覆盖等于没传
  - edit: scripts/upload-assets.ts
  - command: npm run build
    ok: true
    output: main package 1.12MB
  - assistant: |
      主包降到 1.12M。
  - user: |
      不错。console.log 先别删，我一会儿真机还要看
  - assistant: |
      好，保留着。
memories:
  - type: constraint
    text: 小程序新页面都放分包，主包只保留首页和点餐页，以免超出体积限制。
    quotes:
      - 以后新页面都放分包，主包只留首页和点餐页
  - type: fact
    text: CDN 缓存三十天且团队没有刷新权限，同名覆盖不生效，资源文件名需带 hash。
    quotes:
      - 我们那个 CDN 缓存三十天而且没开刷新权限，同名覆盖等于没传
