import type { plugins as english } from "../en/plugins.ts";

export const plugins: typeof english = {
  about: "插件是用来添加工具、数据源或渠道的 Python 包。在你启用之前，它的任何代码都不会运行。",
  empty: "还没有安装插件。用 `pip` 把插件装进 Gillie 所用的 Python，它就会显示在这里。",
  states: { off: "未启用", on: "已启用", changed: "需要重新启用", broken: "无法加载", missing: "未安装" },
  changed: "它现在的声明与你同意过的不同，所以已停用。",
  missing: "它曾被启用，但对应的包已不存在。请重新安装，或将它停用。",
  hosts: "网站",
  anyHost: "任何网站",
  folders: "文件夹",
  workspace: "工作区",
  results: "其结果视为",
  labels: { private: "你的私人数据", untrusted: "他人写的内容", health: "健康数据" },
  listed: (parts) => parts.join("、"),
  none: "无",
  unlabelled: "不敏感的内容",
  tools: "工具",
  channel: "渠道",
  speaks: (service) => `${service}。配对之后，它能以你的名义给 Gillie 留言。`,
  source: "数据源",
  reads: (service) => `${service}。连接之后，会在后台读取。`,
  enable: "启用",
  question: (name) => `要启用 ${name} 吗？`,
  trusted:
    "插件是受信任的代码。它在 Gillie 内部运行，拥有你的全部权限，无论声明了什么，都能接触到你的数据和密钥。只有信任它的作者时才启用。",
  confirm: "信任并启用",
  disable: "停用",
};
