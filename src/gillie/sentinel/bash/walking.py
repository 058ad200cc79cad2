"""From a syntax tree to simple commands."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from gillie.core.values import lazy_pattern
from gillie.sentinel.bash.model import Command, TooMuch, Word, is_stream
from gillie.sentinel.bash.words import unescape, unescape_backticks, unescape_c

if TYPE_CHECKING:
    from tree_sitter import Node

DEEPEST = 100

_SIMPLE = ("command", "declaration_command", "unset_command", "variable_assignments")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_HEREDOC = ("heredoc_start", "heredoc_body", "heredoc_end")
_STATEMENTS = ("pipeline", "list", "redirected_statement", "negated_command", "compound_statement", *_SIMPLE)
_INERT = ("raw_string", "ansi_c_string", "heredoc_start", "heredoc_end")
_SUBSTITUTES = lazy_pattern(r"(?<!\\)(?:\\\\)*(?:`|\$\()")


class MissedBreak(Exception):
    """The grammar ran two lines together at this offset, as it does after some pipelines."""


class Walk:
    """Gathers the commands under a node. `read` gives those of a text that must be parsed apart."""

    def __init__(self, source: bytes, read: Callable[[str], Sequence[Command]]) -> None:
        self.commands: list[Command] = []
        self.unreadable = False
        self._source, self._read, self._depth = source, read, 0

    def visit(self, node: "Node", upstream: Command | None = None, redirects: Sequence["Node"] = ()) -> None:
        self._depth += 1
        if self._depth > DEEPEST:
            raise TooMuch
        kind = node.type
        if kind in _SIMPLE:
            self._simple([*node.children, *redirects], upstream, prefixed=kind != "declaration_command")
        elif kind == "variable_assignment" or kind in _REDIRECTS:
            self._simple([node, *redirects], upstream)
        elif kind == "redirected_statement":
            self._redirected(node, upstream, redirects)
        elif kind in ("pipeline", "list", "negated_command"):
            self._chain(node, upstream, redirects)
        else:
            self._other(node, upstream, redirects)
        self._depth -= 1

    def _text(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def _of(self, node: "Node") -> str:
        return self._text(node.start_byte, node.end_byte)

    def _redirected(self, node: "Node", upstream: Command | None, outer: Sequence["Node"]) -> None:
        first, *rest = node.children
        if first.type in _REDIRECTS:
            self._simple([first, *rest, *outer], upstream)
        else:
            self.visit(first, upstream, [*rest, *outer])

    def _chain(self, node: "Node", upstream: Command | None, redirects: Sequence["Node"]) -> None:
        """The grammar hangs a redirection on the whole chain; it belongs to the last command."""
        parts = node.named_children
        for part in parts:
            self.visit(part, upstream, redirects if part is parts[-1] else ())
            if node.type == "pipeline" and self.commands:
                # What a group or a loop prints is not what its last command does.
                plain = any(each.type == "command" for each in (part, *part.children[:1]))
                upstream = self.commands[-1] if plain else Command()

    def _other(self, node: "Node", upstream: Command | None, redirects: Sequence["Node"]) -> None:
        kind, text = node.type, self._of(node)
        if kind == "comment":
            before = self._source[: node.start_byte].rstrip(b"\\\n") if self._continues(node) else b""
            self.unreadable |= bool(before[-1:].strip())  # in the middle of a word, # starts nothing
        elif kind == "command_substitution" and text.startswith("`") and "\\" in text:
            self.commands += self._read(unescape_backticks(text[1:-1]))
        elif kind == "raw_string" and node.parent and node.parent.type == "expansion":
            self.unreadable |= bool(_SUBSTITUTES.search(text))  # within "${…}", these quotes are text
        elif not node.child_count and kind not in _INERT:
            self.unreadable |= bool(_SUBSTITUTES.search(text))
        else:
            if kind == "for_statement" and (name := self._of(node.children[1])).isupper():
                self.commands.append(Command(assignments=(f"{name}=",)))  # it may be PATH
            for child in node.named_children:
                self.visit(child, upstream)
        if redirects:
            self._simple(redirects, None, alone=False)

    def _continues(self, node: "Node") -> bool:
        return self._source.endswith(b"\\\n", 0, node.start_byte)

    def _simple(
        self, parts: Sequence["Node"], upstream: Command | None, *, prefixed: bool = True, alone: bool = True
    ) -> None:
        command = Command(upstream=upstream)
        words: list[Node] = []
        after: list[Node] = []
        for part in parts:
            if part.type in _REDIRECTS:
                for extra in self._redirect(part, command):
                    (after if extra.type in _STATEMENTS else words).append(extra)
            elif part.type == "variable_assignment" and prefixed and not words:
                command.assignments += (self._word(part).text,)
            elif part.type in ("subshell", "comment"):
                self.visit(part, upstream)
            else:
                words.append(part)
        command.words = self._words(words)
        command.overwrites &= alone
        if command.words or command.assignments or command.writes:
            self.commands.append(command)
        for statement in after:
            self.visit(statement, command if statement.type == "pipeline" else None)

    def _redirect(self, node: "Node", command: Command) -> list["Node"]:
        """Notes a redirection, and returns what the grammar put under it that is no part of it."""
        if node.type == "heredoc_redirect":
            return self._heredoc(node, command)
        operator = next((child.type for child in node.children if not child.is_named), "")
        parts = [child for child in node.named_children if child.type != "file_descriptor"]
        if not parts or operator.endswith("-"):
            return parts
        target = self._word(parts[0], command)
        if operator in ("<", "<<<"):
            command.stdin, command.stdin_is_file = target, operator == "<"
        elif not (is_stream(target.text) or target.text.startswith(">(") or _joins(operator, target.text)):
            command.writes += (target.text,)
            command.overwrites |= ">>" not in operator
        return parts[1:]

    def _heredoc(self, node: "Node", command: Command) -> list["Node"]:
        own = {child.type: child for child in node.named_children if child.type in _HEREDOC}
        if len(own) == len(_HEREDOC):
            start, body, end = (own[name] for name in _HEREDOC)
            delimiter, first = re.sub(r"""['"\\]""", "", self._of(start)), len(self.commands)
            # The grammar is more lenient than Bash about the line that ends the text.
            begin = self._source.rfind(b"\n", 0, body.start_byte) + 1
            lines = self._text(begin, end.end_byte + 1).removesuffix("\n").split("\n")
            if any(child.type == "<<-" for child in node.children):
                lines = [line.lstrip("\t") for line in lines]
            self.unreadable |= lines[-1] != delimiter or delimiter in lines[:-1]
            if delimiter == self._of(start):
                self.unreadable |= bool(_SUBSTITUTES.search(self._between(body)))
                self.visit(body)
            command.stdin = Word("\n".join(lines[:-1]), tuple(self.commands[first:]))
        rest = [child for child in node.named_children if child.type not in _HEREDOC]
        nested = [self._redirect(each, command) if each.type in _REDIRECTS else [each] for each in rest]
        return [each for nodes in nested for each in nodes]

    def _between(self, node: "Node") -> str:
        """The text of a node that is in none of its children."""
        edges = [edge for child in node.children for edge in (child.start_byte, child.end_byte)]
        edges = [node.start_byte, *edges, node.end_byte]
        return " ".join(map(self._text, edges[::2], edges[1::2]))

    def _words(self, nodes: Sequence["Node"]) -> tuple[Word, ...]:
        words: list[Word] = []
        end = 0
        for node in nodes:
            gap = self._source[end : node.start_byte].replace(b"\\\n", b"") if words else b" "
            if gap.lstrip(b" \t").startswith(b"\n"):
                raise MissedBreak(end)
            word = self._word(node)
            if not gap:
                last = words.pop()
                word = Word(last.text + word.text, last.sources + word.sources)
            words.append(word)
            end = node.end_byte
        return tuple(words)

    def _word(self, node: "Node", upstream: Command | None = None) -> Word:
        first = len(self.commands)
        text = self._unquoted(node, upstream)
        return Word(text, tuple(self.commands[first:]))

    def _unquoted(self, node: "Node", upstream: Command | None) -> str:
        kind, text = node.type, self._of(node)
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return unescape_c(text[2:-1])
        if kind in ("command_name", "concatenation", "variable_assignment"):
            return "".join(self._unquoted(child, upstream) for child in node.children)
        if kind == "translated_string":
            return self._unquoted(node.children[-1], upstream)
        if kind == "word" and text.startswith("\n"):
            raise MissedBreak(node.start_byte)
        if "`" in text or "(" in text:
            self.visit(node, upstream if text.startswith(">(") else None)
        if kind == "string":
            return unescape(text.strip()[1:-1], quoted=True)
        return text if node.child_count else unescape(text)


def _joins(operator: str, target: str) -> bool:
    """As in 2>&1."""
    return operator in (">&", "<&") and (target == "-" or target.rstrip("-").isdigit())
