import type { data as english } from "../en/data.ts";

export const data: typeof english = {
  backups: {
    title: "备份",
    about: "备份已加密，但和其他数据在同一块磁盘上。请下载一份，存到别处。",
    none: "还没有备份。现在就做第一份吧。",
    now: "立即备份",
    working: "正在备份…",
    done: "已备份。",
    download: "下载",
    daily: "每天自动备份",
    failed: "上次自动备份失败了。",
    reasons: { daily: "每日备份", upgrade: "更新之前", manual: "手动备份", forgetting: "遗忘之后" },
    restoring:
      "要恢复备份，请先停止 Gillie（在运行它的终端按 Ctrl-C，或运行 `gillie service uninstall`），再在它所在的电脑上运行 `gillie restore FILE`。备份不含工作区。",
    setAside: (path) => `恢复时被替换的内容仍在 \`${path}\`。确认无误后请删除。`,
  },
  key: {
    title: "恢复密钥",
    about: "在另一台电脑上打开备份要用到它。请抄在纸上或存进密码管理器，别和备份放在一起。",
    unseen: "你还没看过恢复密钥。一旦这台电脑没了，没有它，备份就打不开。",
    show: "显示密钥",
    hide: "隐藏密钥",
  },
  learning: {
    title: "学习",
    about: "安静一阵之后，模型会读你新写的消息，记下关于你的事。直接让它记住某件事，则始终有效。",
    label: "从我的消息中学习",
  },
  retention: {
    title: "保留期限",
    about: "以天计，0 表示永久保留。消息和记忆会一直保留，直到你选择遗忘。",
    names: { tool_results_days: "工具结果", screenshots_days: "屏幕截图", caches_days: "缓存" },
    notDays: "请输入天数，比如 30；0 表示永久保留。",
  },
  encryption: {
    title: "磁盘上的加密",
    on: "日志和记忆已加密。要关闭，请先停止 Gillie，再运行 `gillie decrypt`。",
    off: "日志和记忆未加密。要开启，请先停止 Gillie，再运行 `gillie encrypt`。",
    keyBeside: "密钥就存在日志旁边的文件里，所以防不了拿到磁盘的人。",
  },
  moving: { title: "迁入与迁出", in: "从其他助手导入", out: "导出全部内容" },
};
