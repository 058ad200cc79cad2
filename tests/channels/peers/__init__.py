"""The other end of each kind of channel. The contract suite runs against every one that is listed here."""

from tests.channels.peers.matrix import MatrixPeer
from tests.channels.peers.plain import ChatPeer, LetterPeer

PEERS = [MatrixPeer, ChatPeer, LetterPeer]
