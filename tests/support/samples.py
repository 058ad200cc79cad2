"""Small, sound inputs for each parser, which `fuzzing.py` damages."""

import json

IMAP = [
    '* 12 FETCH (UID 7 FLAGS (\\Seen) INTERNALDATE "01-Mar-2026 10:00:00 +0100" BODY[HEADER] NIL)',
    '* LIST (\\HasNoChildren \\Sent) "/" "Entw&APw-rfe \\"x\\" &-"',
]
WEBDAV = [
    """<?xml version="1.0" encoding="utf-8"?><d:multistatus xmlns:d="DAV:"><d:response>
<d:href>https://dav.example:443/a/b%20c.ics</d:href><d:propstat><d:prop><d:getetag>"1"</d:getetag>
<d:current-user-principal><d:href>//dav.example/p/1/</d:href></d:current-user-principal></d:prop>
<d:status>HTTP/1.1 200 OK</d:status></d:propstat></d:response></d:multistatus>"""
]
ICALENDAR = [
    """BEGIN:VCALENDAR
BEGIN:VTIMEZONE
TZID:Own
BEGIN:STANDARD
DTSTART:19701025T030000
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;BYMONTH=10;BYDAY=-1SU
END:STANDARD
END:VTIMEZONE
BEGIN:VEVENT
UID:1
SEQUENCE:2
DTSTAMP:20260101T000000Z
DTSTART;TZID=Own:20260302T090000
DURATION:PT1H30M
RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,WE;COUNT=20
EXDATE;TZID=Own:20260330T090000
RDATE;VALUE=PERIOD:20260401T100000Z/PT2H
SUMMARY:Choir\\, late
ATTENDEE;CN="A, B";PARTSTAT=DECLINED:mailto:a@b.example
END:VEVENT
BEGIN:VEVENT
UID:1
RECURRENCE-ID;RANGE=THISANDFUTURE:20260413T070000Z
DTSTART;TZID=Europe/Berlin:20260413T100000
DTEND;TZID=Europe/Berlin:20260413T110000
END:VEVENT
END:VCALENDAR
""",
    """BEGIN:VCALENDAR
X-WR-TIMEZONE:Asia/Shanghai
BEGIN:VEVENT
UID:2
DTSTART;VALUE=DATE:20260131
DTEND;VALUE=DATE:20260202
RRULE:FREQ=MONTHLY;BYMONTHDAY=31,-1;BYSETPOS=1;UNTIL=20270101
END:VEVENT
END:VCALENDAR
""",
]
VCARD = [
    """BEGIN:VCARD
VERSION:2.1
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:M=C3=BCller;J=
=C3=B6rg;;;
item1.EMAIL;TYPE=work,pref:j@m.example
item1.X-ABLabel:_$!<Work>!$_
TEL;CELL:+49 170 1234567
BDAY:1980-02-29
ANNIVERSARY:--0612
ADR:;;Weg 1;Ulm;;89073;
NOTE:a\\nb
END:VCARD
"""
]
MAIL = [
    """Authentication-Results: mx.home.example; dkim=pass (2048-bit key) header.d=b.example;
 spf=pass smtp.mailfrom="a"@b.example; dmarc=pass header.from=b.example
From: =?utf-8?B?5byg5LiJ?= <a@b.example>
To: "Me, too" <me@home.example>, group: c@d.example;
Date: Mon, 2 Mar 2026 10:00:00 +0100
Subject: =?iso-8859-1?Q?Gr=FC=DFe?=
Message-ID: <1@b.example>
References: <0@b.example>
Content-Type: multipart/mixed; boundary="x"

--x
Content-Type: text/html; charset=gb2312
Content-Transfer-Encoding: quoted-printable

<p>Hi =C4=E3 <a href=3D"https://b.example/1">there</a>&#39;</p>
--x
Content-Type: application/pdf
Content-Disposition: attachment; filename*0*=utf-8''a%20; filename*1=b.pdf
Content-Transfer-Encoding: base64

JVBERi0=
--x--
"""
]
RECIPIENTS = ['"Lee, Ann" <ann@b.example>, bob@bücher.example; 张三']
SEARCHES = [
    'from:ann subject:"tax 2025" after:2026-01-05 before:2026/03/01 newer_than:7d -jam has:attachment'
]
TIMES = [
    *("every weekday at 8:30", "in 2 hours 30 minutes", "on 5 March 2027 at 10pm", "2027-01-05T10:00+02:00"),
    *("every 2 weeks on monday at 9 until 2027-01-01", "the last friday of every month at 17:00"),
    *("every 15 minutes between 9 and 17", "*/5 9-17 1,15 * 1-5", "0 9 L 2 *", "in 3 months"),
    *("明天下午3点半", "每月15号上午9点", "每隔2小时", "2027年3月5日8点", "3天后"),
]
PERIODS = [
    "last 30 days",
    "March 2025",
    "2026-01-05 to 2026-02-01",
    "Q1 2026",
    "3 weeks ago",
    "最近3个月",
    "2025年3月",
]
TRIGGERS = [
    "webhook where action=opened and sender.login is not 'a bot'",
    'file notes.txt changes every 5 min containing "tax"',
    "when the price of https://shop.example/1 drops below 1.299,00 €",
    "当https://shop.example/1的价格低于1.5万元时",
]
PAGES = [
    """<html><script type="application/ld+json">{"@type": "Product", "offers": {"price": "12.50",
"priceCurrency": "EUR"}}</script><body><h1>Jam</h1><s>15,00 €</s><p>12,50 €</p></body></html>""",
    "<html><body><p>Now $1,299.00</p></body></html>",
    '{"price": 12.5, "tags": ["a", {"b": 1}]}',
]
MARKDOWN = [
    """# Bees

- Likes **thyme** and [sage](https://b.example/1) (until 2027-01-05) <!-- a1b2c3 -->
  1. `two` _hives_
> 2026-03-01: swarmed

| a | b |
| - | - |

```py
x = 1
```
"""
]
HEARTBEAT = [
    """# Routines
<!-- a remark -->
## Morning
- When: every weekday at 8:30
- **Dollars a run**: 0.5
- Id: abc123

Sum up.
- [ ] Check the mail every 30m

tasks:
  - name: inbox
    interval: 2h
    prompt: Look
"""
]
BANK = [
    'Date,Description,Amount,Balance\n2026-01-05,"Shop, Ltd",-12.50,100.00\n'
    '2026-01-16,Pay,"1,200.00",1300.00\n',
    "Buchungstag;Verwendungszweck;Betrag;Währung\n25.01.2026;Miete;-1.200,50;EUR\n26.01.2026;Lohn;2.000,00;EUR\n",
]
OFX = [
    """OFXHEADER:100
<OFX><SONRS><DTSERVER>20260201120000[-5:EST]</SONRS><STMTRS><CURDEF>USD<BANKACCTFROM><ACCTID>123</BANKACCTFROM>
<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260105<TRNAMT>-12.50<FITID>1<NAME>A &amp; B&#39;s</STMTTRN>
<LEDGERBAL><BALAMT>100.00<DTASOF>20260131</LEDGERBAL></STMTRS></OFX>"""
]
CELLS = [
    "25/01/2026 10:30 PM",
    "2026年1月5日",
    "5 Jan 26",
    "2026-01-05T10:00:00+01:00",
    "(1,200.50)",
    "€ 1.200,50-",
]
FEEDS = [
    """<rss version="2.0"><channel><title>News</title><item><title>A &amp; B</title><link>/a/1</link>
<pubDate>Mon, 02 Mar 2026 10:00:00 +0100</pubDate>
<description>&lt;p&gt;Hi&#39;</description></item></channel></rss>""",
    """{"version": "https://jsonfeed.org/version/1.1", "title": "News", "items": [{"id": "1",
"url": "https://news.example/1", "content_html": "<p>Hi</p>", "date_published": "2026-03-02T10:00:00Z"}]}""",
]
WHATSAPP = [
    "25/01/2026, 10:30 - Ann: Hello\nagain\n26/01/2026, 09:05 - Bob: <Media omitted>\n",
    "[1/25/26, 10:30:05 PM] Ann: Hello\n[1/26/26, 9:05:00 AM] Bob: Hi\n",
]
_SAID = {
    "id": 1,
    "type": "message",
    "date": "2026-01-05T10:00:00",
    "date_unixtime": "1767603600",
    "from": "Ann",
}
_SAID |= {"from_id": "user1", "reply_to_message_id": 2, "text": ["Hi ", {"type": "bold", "text": "you"}]}
TELEGRAM = [
    json.dumps({"name": "Ann", "type": "personal_chat", "id": 7, "messages": [_SAID, _SAID | {"id": 2}]})
]
SSE = ['\ufeff: hi\r\nevent: a\r\ndata: {"a": "字"}\r\ndata:2\r\n\r\ndata: [DONE]\n\n']
FEISHU = [b"\x08\x01\x10\x02\x18\x03\x20\x01\x2a\x0d\x0a\x04type\x12\x05event\x42\x02{}"]
SKILLS = ["---\nname: jam\ndescription: >\n  Makes jam.\nmetadata: {made: 2026-01-05, n: 1}\n---\nBoil it.\n"]
MCP = ['{"mcpServers": {"a": {"command": "a", "args": ["-y"], /* b */ "env": {"A": "1"},}}} // c']
COMMANDS = [
    """for f in *.txt; do A=1 sort "$f" | tee $'a\\x41' > "${f%.txt}" 2>&1; done; sh -c 'echo $(date)'"""
]
CALLS = ['<tool_call>{"name": "read_file", "arguments": {"path": "a", "n": 1}}</tool_call>']
_NODE = {"id": "m", "author": {"role": "user"}, "create_time": 1767603600.5, "content": {"parts": ["Hi"]}}
CHATGPT = [
    json.dumps(
        [{"id": "c", "title": "T", "current_node": "a", "mapping": {"a": {"parent": "r", "message": _NODE}}}]
    )
]
_TURN = {"uuid": "m", "sender": "human", "created_at": "2026-01-05T10:00:00Z", "content": [{"text": "Hi"}]}
CLAUDE = [json.dumps([{"uuid": "c", "name": "T", "chat_messages": [_TURN]}])]
TRANSCRIPT = [
    '{"id": "1", "conversation": "c", "speaker": "Ann", "time": "2026-01-05 10:00", "text": "Hi"}\n' * 2
]
_SCHEDULES = [
    {"kind": "cron", "expr": "0 9 * * 1", "tz": "Europe/Berlin"},
    {"kind": "every", "everyMs": 3600000},
    {"kind": "at", "at": "2027-01-05T10:00:00Z"},
]
JOBS = [
    json.dumps(
        {"jobs": [{"name": "J", "schedule": each, "payload": {"message": "Go"}} for each in _SCHEDULES]}
    )
]
