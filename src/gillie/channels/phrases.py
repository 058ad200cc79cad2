"""The kernel's fixed words on a channel in Chinese, by their English. What is not here stays English."""

from collections.abc import Callable

Say = Callable[[str], str]

CHINESE = {
    "Paired. Write here to reach Gillie, and send stop to stop what it is doing.": (
        "已配对。在这里留言就能找到 Gillie；发送“停止”可以让它停下手头的事。"
    ),
    "A test from Gillie. This is how it reaches you.": "这是 Gillie 的测试消息。它会这样联系你。",
    "A test from Gillie": "Gillie 的测试消息",
    "The model starts afresh here.": "模型从这里重新开始。",
    "Stopping.": "正在停止。",
    "Nothing is running.": "现在没有在做的事。",
    "What you sent before it was not read yet, and is left out: send it again if you want it.": (
        "你在这之前发的内容还没读到，已略过。需要的话请再发一次。"
    ),
    "That names no request: reply to the one that you mean, or add its id.": (
        "没有指明是哪项请求：请回复那条消息，或加上它的编号。"
    ),
    "Requests cannot be answered on {}: use the app or the terminal.": (
        "不能在 {} 上答复请求：请用应用或终端。"
    ),
    "Allowed once ({}).": "已允许这一次（{}）。",
    "Allowed for this conversation ({}).": "已在本对话中允许（{}）。",
    "Allowed for this routine ({}).": "已在这项例行任务中允许（{}）。",
    "Allowed from now on ({}).": "今后都允许（{}）。",
    "Denied ({}).": "已拒绝（{}）。",
    "That question is no longer open: write what you want instead.": (
        "这个问题已经过去了：请直接写下你的想法。"
    ),
    "A file may have {} MB here: send it in the app.": "这里的文件不能超过 {} MB：请在应用里发送。",
    "{} is left out. {}": "已略过 {}。{}",
    "Only the first {} files are taken: send the others apart.": "只收下了前 {} 个文件：其余的请另外发送。",
    "No words were heard in it.": "里面没有听到说话声。",
    "The voice note was not understood, and is kept as {}. {}": "没有听懂这条语音，已保存为 {}。{}",
    "There was nothing in that message that Gillie can read: send text or a file.": (
        "这条消息里没有 Gillie 能读的内容：请发送文字或文件。"
    ),
    "There is a message for you in the app. {}": "应用里有一条给你的消息。{}",
    "Gillie waits for your yes": "Gillie 在等你同意",
    "A request on {} waits for your yes in the app.": "{} 上有一项请求，在应用里等你同意。",
    "It cannot be answered here: use the app, or gillie approve {}.": (
        "不能在这里答复：请用应用，或运行 gillie approve {}。"
    ),
    "Reply yes or no to this message, or send: approve {0}, or: deny {0}": (
        "请用“同意”或“拒绝”回复这条消息，或发送：同意 {0}，或：拒绝 {0}"
    ),
    "For a lasting yes ({}), add conversation or always.": (
        "要长期允许（{}），请在后面加上 conversation 或 always。"
    ),
    "A yes counts this once only.": "同意只对这一次有效。",
    "To: {}": "发往：{}",
    "Why: {}": "原因：{}",
    "Warning: {}": "警告：{}",
    "{:,} more characters are not shown: the app has them.": "还有 {:,} 个字符没有显示：请到应用里查看。",
    "Allow once": "允许一次",
    "Deny": "拒绝",
    "Verified: {}": "已核实：{}",
    "Done: {}": "已完成：{}",
    "Failed: {}": "失败：{}",
    "Not done: {}": "未执行：{}",
    "Outcome unknown: {}": "结果不明：{}",
    "And {} more, which the app lists.": "还有 {} 项，见应用。",
    "{} answered": "{} 回复了",
    "{} sent an automatic answer, such as a bounce": "{} 发来了自动回复，可能是退信",
    "They wrote: {}": "对方写道：{}",
    "Writing back needs your yes, in the app or in the terminal:": "回信需要你在应用或终端里同意：",
    "Stopped before it was finished.": "还没做完就停止了。",
    "Nothing was changed or sent in this run.": "这一轮没有改动或发出任何东西。",
}


def in_language(language: str) -> Say:
    return (lambda english: CHINESE.get(english, english)) if language == "zh" else str
