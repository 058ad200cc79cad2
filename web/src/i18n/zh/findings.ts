// What the health check usually finds, by the English of each package's probes.py. The rest stays English.

import type { Phrase } from "../phrases.ts";
import { inChinese } from "./times.ts";

export const findings: Phrase[] = [
  [/^Not set up$/, "未设置"],
  [/^Switched off$/, "已关闭"],
  [/^None are set\.$/, "未设置。"],
  [/^([\d,]+) events?, and the chain verifies$/, "$1 条记录，哈希链校验无误"],
  [/^([\d.,]+ GB) free$/, "剩余 $1"],
  [
    /^No automatic backup yet\. (`.+`) makes one to keep elsewhere$/,
    "还没有自动备份。$1 可以做一份，存到别处",
  ],
  [/^(\d+) in (.+), one from the last minute\b/, "$2 里有 $1 份，最新的一份刚刚做好"],
  [
    /^(\d+) in (.+), one from the last (\d+ )?(minute|hour|day)s?/,
    (_, count, folder, span = "1 ", unit) =>
      `${folder} 里有 ${count} 份，最新的一份在 ${span}${
        { minute: "分钟", hour: "小时", day: "天" }[unit]
      }内`,
  ],
  [/\. `?gillie recovery-key`? shows the key that opens them$/, "。打开它们的密钥见“设置 → 你的数据”"],
  [/^Nothing stored yet$/, "还没有存入任何内容"],
  [/^(\d+) stored; the key is in (.+)$/, "已存 $1 项，密钥在 $2"],
  [/^Commands run in the sandbox, and an overlay lets you undo them\. /, "命令在沙箱中运行，改动可以撤销。"],
  [
    /A trial command reached neither the home, nor other files, nor the network\.$/,
    "试运行的命令碰不到数据文件夹、其他文件和网络。",
  ],
  [/^([\d,]+) snapshots? takes? ([\d,]+ MB)$/, "$1 个快照，占用 $2"],
  [
    /^A trial fact was written and recalled\. ([\d,]+) facts? in ([\d,]+) notes?$/,
    "试写的记忆能找回来。$2 份笔记里共有 $1 条记忆",
  ],
  [/^By words\. To search by meaning too, run (`.+`)\.$/, "按词语搜索。想同时按语义搜索，请运行 $1。"],
  [/^By words, and by meaning with (.+)\.$/, "按词语搜索，也用 $1 按语义搜索。"],
  [/^No model is set: .*$/, "还没有模型。请到“设置 → 模型”选择一个。"],
  [/^(\S+) answered its last request\.$/, "$1 答复了上一次请求。"],
  [/^(\S+) answered in ([\d.]+) s\.$/, "$1 用 $2 秒作了答复。"],
  [/^The last request to (\S+) failed: .*$/, "上一次发给 $1 的请求失败了。可以点“试用模型”。"],
  [
    /^(\S+) can be reached, but has not answered lately: `gillie doctor .*$/,
    "$1 连得上，但最近没有答复过。可以点“试用模型”。",
  ],
  [
    /^A trial alarm went off\.(?: Next: (.+))?$/,
    (_, next) => `试设的闹钟响了。${next ? `下一次：${inChinese(next)}` : ""}`,
  ],
  [/^([\d,]+) on$/, "$1 项已开启"],
  [/^A trial message reached the chat, and was taken back unseen$/, "试发的消息送到了对话里，随即撤回"],
  [/^No message is overdue$/, "没有逾期未发的消息"],
  [/^The last message was delivered$/, "上一条消息已送达"],
  [/^No message has gone this way lately: .*$/, "最近没有消息从这里发出。可以点“给我发一条消息”。"],
  [/^Fresh, with ([\d,]+) items?$/, "已是最新，共 $1 项"],
  [/^It builds: ([\d,]+) items? from ([\d,]+) messages?$/, "可以生成：从 $2 条消息中得出 $1 条"],
  [
    /^The readers for PDF, .* are installed and start\.$/,
    "PDF、Word、Excel、图片和网页的读取程序都已安装，能够启动。",
  ],
  [/^Set up for (.+) at (\S+), and the last search worked\.$/, "使用 $1（$2），上一次搜索成功。"],
  [
    /^Set up for (.+) at (\S+), but not used lately: .*$/,
    "使用 $1（$2），但最近没有用过。可以让 Gillie 搜索一次。",
  ],
  [/^(.+) has not been used yet: try `?(gillie browser open URL)`?\.$/, "$1 还没有用过。可以试试 `$2`。"],
  [/^(.+) passed its last trial, and has not changed\.$/, "$1 通过了上一次测试，此后没有变化。"],
  [/^(.+) drew a page, and was kept from a private address\.$/, "$1 能显示网页，也访问不了内网地址。"],
  [/^([\d,]+) skills?$/, "$1 项技能"],
  [/^This version of the app has been drawn by .*$/, "这个版本的应用已在浏览器里正常显示过"],
];
