// By the English of src/gillie/sources/providers.py and vendors.py. A test finds any that is missing.

import type { Phrase } from "../phrases.ts";

export const advice = {
  "Give the account's password, or an app password if it has two-step sign-in.":
    "请填写账户密码。如果开启了两步验证，请填写应用专用密码。",
  "Google wants an app password from https://myaccount.google.com/apppasswords, which needs 2-Step Verification, or a sign-in with OAuth.":
    "Google 需要应用专用密码，可在 https://myaccount.google.com/apppasswords 生成（须先开启两步验证）。也可以改用 OAuth 登录。",
  "iCloud wants an app-specific password: make one at https://account.apple.com, under Sign-In and Security.":
    "iCloud 需要 App 专用密码：请到 https://account.apple.com 的“登录与安全”中生成。",
  "Fastmail wants an app password: make one under Settings, Privacy & Security.":
    "Fastmail 需要应用专用密码：请在 Settings → Privacy & Security 中生成。",
  "With two-factor sign-in, mailbox.org wants an application password.":
    "开启双重验证后，mailbox.org 需要应用专用密码。",
  "Posteo wants an app password if you have made one, and else your own.":
    "如果你在 Posteo 生成过应用专用密码，请用它，否则用账户密码。",
  "Yandex wants IMAP turned on, and an app password for each of mail, calendar and contacts.":
    "Yandex 需要先开启 IMAP，邮件、日历和联系人各用一个应用专用密码。",
  "Mail.ru wants a password for external apps: make one under Security.":
    "Mail.ru 需要外部应用专用密码：请在安全设置中生成。",
  "Zoho wants IMAP turned on, which not every plan has. It may want an app password.":
    "Zoho 需要先开启 IMAP，并非所有套餐都支持。它可能还需要应用专用密码。",

  "Open https://console.cloud.google.com/projectcreate and create a project with any name.":
    "打开 https://console.cloud.google.com/projectcreate 新建一个项目，名称随意。",
  "At https://console.cloud.google.com/apis/library enable the Gmail API for mail, the Google Calendar API for a calendar, or the CardDAV API for contacts.":
    "在 https://console.cloud.google.com/apis/library 启用所需的 API：邮件用 Gmail API，日历用 Google Calendar API，联系人用 CardDAV API。",
  "At https://console.cloud.google.com/auth/overview choose Get started, give a name and your address, and choose the audience External (or Internal, with Google Workspace).":
    "在 https://console.cloud.google.com/auth/overview 点“开始”（Get started），填写名称和你的邮箱，受众选“外部”（External）。Google Workspace 用户可选“内部”。",
  "Under Audience, choose Publish app. Left in Testing, every sign-in ends after 7 days. For your own use it needs no verification, and you can pass the warning that Google shows about that.":
    "在“受众”（Audience）中点“发布应用”。若停留在测试状态，每次登录 7 天后就会失效。自用不需要验证，Google 显示的相关警告可以跳过。",
  "Under Clients, create a client of the type Desktop app, and copy its ID and its secret.":
    "在“客户端”（Clients）中新建一个“桌面应用”类型的客户端，复制它的 ID 和密钥。",
  "Sign in at https://entra.microsoft.com with an account that has a directory. A personal account gets one by signing up for Azure, which may ask for a card.":
    "用带有目录的账户登录 https://entra.microsoft.com 。个人账户注册 Azure 后即可获得目录，注册时可能需要银行卡。",
  "Under App registrations, choose New registration, and give any name.":
    "在“应用注册”中点“新注册”，名称随意。",
  "As the account types, choose any organisation's directory and personal Microsoft accounts.":
    "账户类型选“任何组织目录中的账户和个人 Microsoft 账户”。",
  "As the redirect URI, choose Public client (mobile and desktop), and enter http://localhost":
    "重定向 URI 选“公共客户端（移动和桌面）”，填写 http://localhost",
  "Choose Register, and copy the Application (client) ID. It needs no secret. At work or school, an administrator may have to consent, and to allow IMAP and SMTP for the mailbox.":
    "点“注册”，复制“应用程序（客户端）ID”，不需要密钥。单位或学校账户可能需要管理员同意，并为邮箱开启 IMAP 和 SMTP。",
};

export const phrases: Phrase[] = [
  [/^QQ Mail /, "QQ 邮箱 "],
  [/^NetEase (\w+) /, "网易 $1 邮箱 "],
  [
    / wants an authorisation code \(授权码\), not the web password: turn on IMAP\/SMTP in .*$/,
    "需要授权码，而不是网页登录密码：在网页版的设置里开启 IMAP/SMTP 后即可获得。",
  ],
  [/ wants an app password: make one under Account Security\.$/, " 需要应用专用密码：请在“账户安全”中生成。"],
  [/ wants IMAP turned on in the web mail's settings first\.$/, " 需要先在网页版的设置里开启 IMAP。"],
  [/^The program gets it in (.+)\.$/, "程序会通过 $1 得到它。"],
];
