"""Handing a message to an SMTP server, in two steps: after the first, nothing has gone out. Both block."""

import base64
import contextlib
import smtplib
import socket
from collections.abc import Iterator, Sequence

from gillie.core.errors import GillieError
from gillie.wire.mail import CONNECT_SECONDS, SECONDS, Login, MailFault, Server, quoted


class Rejected(GillieError):
    """The server said no, so nothing was sent."""

    def __init__(self, sentence: str, passing: bool = False) -> None:
        super().__init__(sentence)
        self.passing = passing  # it may say yes later


class Smtp:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._client: smtplib.SMTP | None = None
        self._busy = False

    def sign_in(self, login: Login) -> None:
        server = self._server
        # A name of its own spares a slow look-up, and keeps this computer's out of the headers.
        where = (server.host, server.port, "[127.0.0.1]")
        with self._explained():
            if server.tls:
                self._client = smtplib.SMTP_SSL(*where, timeout=CONNECT_SECONDS, context=server.context())
            else:
                self._client = smtplib.SMTP(*where, timeout=CONNECT_SECONDS)
            client = self._client
            client.ehlo()
            if not server.tls and client.has_extn("starttls"):
                client.starttls(context=server.context())
                client.ehlo()
            elif not server.tls:
                server.allow_the_clear()
            if client.has_extn("auth"):
                self._authenticate(client, login)

    def address(self, sender: str, recipients: Sequence[str], size: int) -> None:
        """If one recipient is refused, nobody gets it."""
        client = self._client
        assert client
        options = [f"SIZE={size}"] * client.has_extn("size")
        with self._explained():
            self._expect(client.mail(sender, options), f"mail from {sender}")
            for recipient in recipients:
                self._expect(client.rcpt(recipient), f"the recipient {recipient}")

    def hand_over(self, message: bytes) -> None:
        """After a `MailFault` from here, there is no telling whether it went."""
        client = self._client
        assert client
        assert client.sock
        with self._explained():
            client.sock.settimeout(2 * SECONDS)
            try:
                answer = client.data(message)
            except smtplib.SMTPDataError as error:
                answer = (error.smtp_code, bytes(error.smtp_error))  # type: ignore[arg-type]
            if answer[0] < 0:
                raise smtplib.SMTPServerDisconnected
            self._expect(answer, "the message")

    def close(self) -> None:
        """Also from another thread in mid-step, where QUIT would land in the message, or wait behind it."""
        if (client := self._client) and (line := client.sock):
            with contextlib.suppress(OSError):
                if not self._busy:
                    client.putcmd("quit")
                socket.socket.shutdown(line, socket.SHUT_RDWR)  # that of TLS would let it go on in the clear
            client.close()

    def _authenticate(self, client: smtplib.SMTP, login: Login) -> None:
        """By hand, since smtplib takes only ASCII and tries a wrong password once for each mechanism."""
        mechanism, proof = login.sasl()
        if mechanism == "PLAIN" and "PLAIN" not in client.esmtp_features["auth"].upper().split():
            lines = ["AUTH LOGIN", _encoded(login.user.encode()), _encoded(login.secret.encode())]
        else:
            lines = [f"AUTH {mechanism} {_encoded(proof)}", ""]  # XOAUTH2 waits for an empty line to refuse
        for line in lines:
            code, said = client.docmd(line)
            if code != 334:
                break
        if code // 100 == 4:
            raise MailFault("unavailable", f"{self._server} cannot sign anyone in now ({quoted(said)}).")
        if code != 235:
            raise login.refused(self._server, said)

    def _expect(self, answer: tuple[int, bytes], what: str) -> None:
        if answer[0] // 100 != 2:
            sentence = f"{self._server} refused {what} ({answer[0]} {quoted(answer[1])})."
            raise Rejected(sentence, passing=answer[0] // 100 == 4)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        self._busy = True
        try:
            yield
        except OSError as error:  # smtplib's own errors too
            raise self._server.lost(error.__context__ or error) from None
        finally:
            self._busy = False


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()
