"""All that the pages say, in English and in Simplified Chinese."""

from functools import cache

from gillie.desk.devices import BRAIN_WARNING

LANGUAGES = ("en", "zh-CN")

_WORDS = {
    "other_language": ("中文", "English"),
    "skip": ("Skip to the content", "跳到正文"),
    "pages": ("Pages", "页面"),
    "back": ("Go back", "返回"),
    # Signing in
    "welcome": ("Welcome", "欢迎"),
    "about": (
        "This Gillie is always on. It carries on with your tasks while your own devices are off.",
        "这个 Gillie 始终在线。你的设备关机时，它会继续处理你的任务。",
    ),
    "sign_in": ("Sign in", "登录"),
    "by_link": ("To sign in, ask the operator for a one-time link.", "要登录，请向运营者索取一次性链接。"),
    "hello": ("Hello, {}", "你好，{}"),
    "own": ("Your Gillie", "你的 Gillie"),
    "own_about": ("Chat, tasks, devices and spending", "聊天、任务、设备和花费"),
    "role_about": ("A shared agent that you approve for", "由你批准操作的共享助手"),
    "no_home": (
        "You have no home here. The operator can invite you to a new one.",
        "你在这里没有自己的空间。运营者可以重新邀请你。",
    ),
    "sign_out": ("Sign out", "退出登录"),
    "sign_out_all": ("Sign out everywhere", "在所有地方退出"),
    "invitation": ("You are invited", "你收到了邀请"),
    "invited_as": ("This link is for {}, and works once.", "这个链接是给 {} 的，只能用一次。"),
    "operator_reads": (
        "Whoever runs this service can read what you tell this Gillie, and what it gets from your devices.",
        "这项服务的运营者能读到你对这个 Gillie 说的话，以及它从你的设备得到的内容。",
    ),
    "accept": ("Accept and sign in", "接受并登录"),
    # Chat
    "chat": ("Chat", "聊天"),
    "empty_chat": ("Nothing has been said yet.", "还没有对话。"),
    "unpaired": (
        "It has no hands yet. Pair your devices, or start without one.",
        "它还没有可用的工具。请配对设备，或直接开始。",
    ),
    "message": ("Message", "消息"),
    "send": ("Send", "发送"),
    "you": ("You", "你"),
    "working": ("Working…", "正在处理…"),
    "elsewhere": (
        "It waits for a yes on one of your devices.",
        "它正在等你在某台设备上批准。",
    ),
    "resting": (
        "This page has stopped looking for news. Touch it to go on.",
        "页面已暂停更新，点一下即可继续。",
    ),
    "needs_yes": ("Needs a yes", "需要批准"),
    "for": ("For {}", "来自 {}"),
    "on": ("On {}", "在 {} 上"),
    "until": ("Until {}", "{} 前有效"),
    "preview": ("What it would do", "将要执行的内容"),
    "approve": ("Approve", "批准"),
    "deny": ("Deny", "拒绝"),
    "approvers": ("Any of these may answer: {}", "以下任何一人都可以答复：{}"),
    "queued": ("Messages that wait their turn: {}", "排队中的消息：{}"),
    "asked_by": ("asked by {}", "发起：{}"),
    "approved_by": ("approved by {}", "批准：{}"),
    "denied_by": ("denied by {}", "拒绝：{}"),
    "identity": ("as {}", "身份：{}"),
    "who_owner": ("the owner", "主人"),
    "who_policy": ("the settings", "设置"),
    "who_grant": ("a lasting yes", "长期授权"),
    "who_routine": ("a routine", "例行任务"),
    "who_task": ("a task", "任务"),
    # Tasks
    "tasks": ("Tasks", "任务"),
    "routines": ("Routines", "例行任务"),
    "todos": ("Reminders and to-dos", "提醒和待办"),
    "no_tasks": (
        "No work is at home here. Ask for some in the chat, or move it here from a computer.",
        "这里还没有任务。可以在聊天里交代，或从电脑上移过来。",
    ),
    "steer": ("Tell it something", "告诉它"),
    "cancel": ("Cancel the task", "取消任务"),
    "next": ("Next: {}", "下次：{}"),
    # Spending and the audit trail
    "spending": ("Spending", "花费"),
    "spent": ("{} of {} today", "今天已用 {}，预算 {}"),
    "budget_about": (
        "The operator sets the budget. It starts anew at midnight UTC, whatever your time zone.",
        "预算由运营者设定。无论你在哪个时区，都在 UTC 零点重新计算。",
    ),
    "last_days": ("The last 30 days", "最近 30 天"),
    "day": ("Day", "日期"),
    "model": ("Model", "模型"),
    "calls": ("Calls", "调用"),
    "cost": ("Cost", "费用"),
    "download": ("Download as {}", "下载 {}"),
    "audit": ("Audit", "审计记录"),
    "audit_about": (
        "Every call and run: who asked, who approved, and how it ended.",
        "每次调用和运行：谁发起、谁批准、结果如何。",
    ),
    "no_audit": ("Nothing has happened yet.", "还没有记录。"),
    "run_ended": ("A run ended", "一次运行结束"),
    "older": ("Older", "更早"),
    # Devices
    "devices": ("Devices", "设备"),
    "pair": ("Pair your devices", "配对你的设备"),
    "pair_how": (
        "On your computer, choose “Hosted brain” under Settings → Devices, or run:",
        "在电脑的“设置 → 设备”里选择“托管大脑”，或运行：",
    ),
    "brain_warning": (
        BRAIN_WARNING,
        "托管大脑相当于一台由别人运行的你的电脑。它会得到你的对话、记忆和任务，运营者能读到这些内容。"
        "它可以请你的设备按各自的规则使用工具，也能邀请和撤销设备。你可以随时撤销它。",
    ),
    "code": ("Pairing code", "配对码"),
    "join": ("Pair", "配对"),
    "found": ("Start without a computer", "没有电脑，直接开始"),
    "found_about": (
        "It gets a workspace here, if the operator offers one. You can add devices later. "
        "Start this way too if the relay asks your computer for a token.",
        "如果运营者提供，它会在这里得到一个工作区。以后可以再添加设备。如果中继向你的电脑索要令牌，也请这样开始。",
    ),
    "add_device": ("Add a device", "添加设备"),
    "kind": ("What kind of device?", "哪种设备？"),
    "computer": ("Computer", "电脑"),
    "phone": ("Phone", "手机"),
    "hands": ("Hands only", "仅提供工具"),
    "brain": ("This hosted brain", "这个托管大脑"),
    "open_invitation": ("Open invitation", "未使用的邀请"),
    "about_computer": (
        "A whole Gillie, with your conversations and memory",
        "完整的 Gillie，带有你的对话和记忆",
    ),
    "about_phone": (
        "The full app, answered by a computer of yours. These pages need no pairing.",
        "完整的应用，由你的电脑来回答。使用这些页面则无需配对。",
    ),
    "about_hands": (
        "A server that lends its tools, and gets no conversation",
        "只出借工具的服务器，拿不到对话",
    ),
    "make_code": ("Make a code", "生成配对码"),
    "qr": ("The pairing code as a QR code", "配对码的二维码"),
    "how_computer": (
        "On the computer, paste this under Settings → Devices, or run gillie device join with it.",
        "在电脑的“设置 → 设备”里粘贴，或用它运行 gillie device join。",
    ),
    "how_phone": (
        "Scan this with the phone, or open it in its browser.",
        "用手机扫描，或在手机浏览器里打开。",
    ),
    "how_hands": (
        "On the server, run gillie device join with this code, and then gillie hands.",
        "在服务器上用这个配对码运行 gillie device join，再运行 gillie hands。",
    ),
    "code_lasts": (
        "It works once, until {}. Keep it like a password: whoever uses it becomes one of your devices.",
        "只能用一次，{} 前有效。请像密码一样保管：使用它的人会成为你的设备之一。",
    ),
    "let_approve": (
        "To answer that device’s approvals on these pages, set this there. "
        "The operator could then answer too.",
        "想在这些页面上答复那台设备的批准请求，请在那台设备上做如下设置。这样运营者也能答复。",
    ),
    # Settings
    "settings": ("Settings", "设置"),
    "zone": ("Time zone", "时区"),
    "zone_about": (
        "For reminders, routines and the times on these pages.",
        "用于提醒、例行任务和页面上的时间。",
    ),
    "no_zone": ("Choose a time zone from the list.", "请从列表中选择时区。"),
    "save": ("Save", "保存"),
    "saved": ("Saved.", "已保存。"),
    "erase": ("Erase my home", "抹除我的空间"),
    "erase_about": (
        "Its conversations, memory, tasks and workspace here are deleted for good, and it leaves your "
        "devices. They keep what they have. Move any task that you still need to a computer first.",
        "这里的对话、记忆、任务和工作区将被永久删除，它也会与你的设备解除配对。设备上已有的内容不受影响。"
        "还需要的任务请先移到电脑上。",
    ),
    "erase_confirm": ("Type your name, {}, to confirm", "输入你的名字 {} 以确认"),
    "not_erased": (
        "Nothing was erased: type your name to confirm.",
        "没有抹除任何内容：请输入你的名字以确认。",
    ),
    "erased": ("Your home is being erased", "正在抹除你的空间"),
    "erased_about": ("Nobody can open it any more.", "已经没有人能再打开它。"),
    # What went wrong
    "problem": ("One moment", "请注意"),
    "typed": ("What you wrote", "你写的内容"),
    "signed_out": ("You are not signed in.", "你还没有登录。"),
    "no_page": ("There is no such page, or it is not yours.", "没有这个页面，或者它不属于你。"),
    "stale_form": ("That form is out of date: load its page again.", "表单已过期，请重新加载页面。"),
    "stale_sign_in": (
        "That sign-in is too old, or began in another browser: start again.",
        "这次登录已过期，或是在别的浏览器里开始的，请重新登录。",
    ),
    "not_confirmed": ("The provider did not sign you in: try again.", "登录服务没有确认你的身份，请重试。"),
    "not_invited": (
        "That account is not known here: ask the operator for an invitation.",
        "这个账户还未受邀，请联系运营者。",
    ),
    "account_taken": (
        "That account belongs to another name here: sign in without the invitation, or use another account.",
        "这个账户已属于这里的另一个名字：请不用邀请直接登录，或换一个账户。",
    ),
    "needs_provider": (
        "Open the invitation again, and sign in with your account.",
        "请重新打开邀请，用你的账户登录。",
    ),
    "invitation_gone": (
        "That link is used or has expired: ask the operator for another.",
        "链接已用过或已过期，请向运营者再要一个。",
    ),
    "answered": (
        "That request is no longer open: it was answered already, or has expired.",
        "这个请求已经结束：已有人答复，或已过期。",
    ),
    "kept": (
        "Gillie is slow to wake. Your request is kept and will be carried out, so do not send it again.",
        "Gillie 唤醒较慢。你的请求已保存，稍后会执行，无需重发。",
    ),
    "unavailable": (
        "Gillie cannot be reached just now: try again soon, or tell the operator.",
        "暂时联系不上 Gillie：请稍后再试，或告诉运营者。",
    ),
    # States and outcomes
    "is_verified": ("verified", "已核实"),
    "is_unverified": ("not verified", "未核实"),
    "is_done": ("done", "完成"),
    "is_failed": ("failed", "失败"),
    "is_denied": ("denied", "已拒绝"),
    "is_unknown": ("outcome unknown", "结果未知"),
    "is_stopped": ("stopped", "已停止"),
    "is_cancelled": ("cancelled", "已取消"),
    "is_forgotten": ("forgotten", "已遗忘"),
    "is_running": ("running", "进行中"),
    "is_waiting": ("waiting", "等待中"),
    "is_sleeping": ("sleeping", "休眠中"),
    "is_paused": ("paused", "已暂停"),
    "is_todo": ("to do", "待办"),
    "is_doing": ("under way", "进行中"),
    "is_dropped": ("dropped", "已放弃"),
    "is_on": ("on", "已开启"),
    "is_off": ("off", "已关闭"),
}


@cache
def of(language: str) -> dict[str, str]:
    return {name: each[LANGUAGES.index(language)] for name, each in _WORDS.items()}


def choose(chosen: str, accepted: str) -> str:
    """Browsers list their languages best first."""
    if chosen in LANGUAGES:
        return chosen
    offered = (each.strip()[:2].lower() for each in accepted[:500].split(","))
    return "zh-CN" if next((each for each in offered if each in ("en", "zh")), "") == "zh" else "en"
