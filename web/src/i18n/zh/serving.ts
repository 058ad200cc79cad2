import type { serving as en } from "../en/serving.ts";

export const serving: typeof en = {
  title: "供其他智能体使用",
  about:
    "这台电脑上的其他智能体可以使用 Gillie 的记忆、你的日程和任务。每次调用都遵守你的规则；它读到的内容会交给它自己的模型。",
  readOnly: "只允许读取",
  missing: (command) => `此功能需要可选组件“mcp”。请运行以下命令安装：${command}`,
  may: "它可以",
  tools: {
    recall: "搜索记忆和过往对话",
    remember: "添加待确认的事实",
    agenda: "查看你的日程",
    free_time: "查找空闲时间",
    add_event: "经你同意后添加日程",
    list_work: "列出待办、例行任务、任务和目标",
    add_todo: "添加待办",
    remind: "设置提醒",
    change_todo: "完成或修改待办",
    start_task: "经你同意后开始任务",
  },
  list: (things) => things.length ? `${things.join("；")}。` : "什么也做不了：这些工具都已关闭。",
  never: "它不能",
  limits: "批准任何操作、以你的身份发言，或获取来自健康数据的内容。",
  snippet: "把这段内容放进该智能体的 MCP 设置",
  toActivity: "查看智能体做过什么",
};
