"""The other end of each kind of channel. The contract suite runs against every one that is listed here."""

from tests.channels.peers.feishu import FeishuPeer
from tests.channels.peers.mailbox import MailboxPeer
from tests.channels.peers.matrix import MatrixPeer
from tests.channels.peers.plain import ChatPeer, LetterPeer
from tests.channels.peers.sms import SmsPeer
from tests.channels.peers.telegram import TelegramPeer

PEERS = [TelegramPeer, MatrixPeer, FeishuPeer, MailboxPeer, SmsPeer, ChatPeer, LetterPeer]
