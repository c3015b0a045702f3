"""A shell command as the programs that it would run, seen through quotes, wrappers and `bash -c`. Nothing is run."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from tree_sitter import Language, Node, Parser

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "fish"))
INTERPRETERS = re.compile(
    r"python[\d.]*|pypy3?|node|deno|bun|tsx|ts-node|ruby|perl|php|Rscript|julia|torchrun|papermill"
)

# A wrapper, and its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("command", "builtin", "exec", "nohup", "time", "setsid", "stdbuf", "busybox", "npx"), ""),
    **dict.fromkeys(("sudo", "doas"), "-u -g -C -D --user"),
    "env": "-u -C",
    "nice": "-n",
    "timeout": "-s -k",
    "xargs": "-I -n -P -d -L",
}
_RUNNERS = ("uv", "poetry", "pipenv", "pdm", "hatch")
_MAX_DEPTH = 8


@dataclass(frozen=True)
class Call:
    words: tuple[str, ...]
    wrappers: tuple[str, ...] = ()
    fed_by: tuple["Call", ...] = ()
    """The calls whose output reaches it, through a pipe or a substitution."""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""


@dataclass
class Script:
    calls: list[Call] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    """The targets of its redirections."""
    forks_itself: bool = False
    is_valid: bool = True


@cache
def _language() -> Language:
    import tree_sitter_bash

    return Language(tree_sitter_bash.language())


def parse(command: str, depth: int = 0) -> Script:
    root = Parser(_language()).parse(command.encode(errors="replace")).root_node
    script = Script(is_valid=not root.has_error)
    for node in _walk(root):
        if node.type == "command":
            call = _call(node)
            script.calls.append(call)
            for text in _code_in(call, node) if depth < _MAX_DEPTH else ():
                inner = parse(text, depth + 1)
                script.calls += [Call(c.words, call.wrappers + c.wrappers, c.fed_by) for c in inner.calls]
                script.written += inner.written
                script.forks_itself |= inner.forks_itself
        elif node.type == "file_redirect" and ">" in _text(node):
            script.written += map(_word, node.children_by_field_name("destination"))
        elif node.type == "function_definition":
            name = _text(node.child_by_field_name("name"))
            again = sum(_text(inner) == name for inner in _walk(node) if inner.type == "command_name")
            script.forks_itself |= again > 1 or (again == 1 and bool(re.search(r"(?<![&|>])[&|](?![&|])", _text(node))))
    return script


def _walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (current := stack.pop())
        stack += reversed(current.children)


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def _word(node: Node) -> str:
    try:
        return " ".join(shlex.split(re.sub(r"^\$(?=')", "", _text(node))))
    except ValueError:
        return _text(node)


def _plain_call(node: Node) -> Call:
    words = [_word(part) for name in ("name", "argument") for part in node.children_by_field_name(name)]
    wrappers = []
    while words:
        name = words[0].rpartition("/")[2]
        if name in _RUNNERS and words[1:2] == ["run"]:
            words.pop(0)
        elif name not in _WRAPPERS:
            break
        wrappers.append(name)
        words.pop(0)
        while words and re.match(r"-|\w+=|[\d.]+[smhd]?$", words[0]):
            del words[: 2 if words[0] in _WRAPPERS.get(name, "").split() else 1]
    return Call(tuple(words), tuple(wrappers))


def _call(node: Node) -> Call:
    sources, outer = [node], node
    while outer.parent:
        if outer.parent.type == "pipeline":
            sources += (stage for stage in outer.parent.named_children if stage.end_byte <= outer.start_byte)
        elif outer.parent.type == "redirected_statement":
            sources += outer.parent.children_by_field_name("redirect")
        outer = outer.parent
    feeders = (inner for source in sources for inner in _walk(source) if inner.type == "command" and inner != node)
    call = _plain_call(node)
    return Call(call.words, call.wrappers, tuple(map(_plain_call, feeders)))


def _code_in(call: Call, node: Node) -> Iterator[str]:
    """Text that the call would run as a command of its own."""
    if call.program == "eval":
        yield " ".join(call.words[1:])
    elif call.program in SHELLS or call.program == "su":
        flag = next((at for at, word in enumerate(call.words) if re.fullmatch(r"-[a-z]*c[a-z]*", word)), None)
        yield from [word for word in call.words[flag + 1 :] if word != "--"][:1] if flag else ()
        yield from (" ".join(source.words[1:]) for source in call.fed_by if source.program in ("echo", "printf"))
        around = node.parent if node.parent and node.parent.type == "redirected_statement" else node
        for part in _walk(around):
            if part.type == "heredoc_body":
                yield _text(part)
            elif part.type == "herestring_redirect":
                yield _word(part.named_children[-1])
    elif call.program == "find" and "-exec" in call.words:
        yield shlex.join(call.words[call.words.index("-exec") + 1 : -1])


def executed_file(call: Call) -> str | None:
    """The script or module that a call runs, as a path, as opposed to files that it only reads."""
    if not (call.program in SHELLS or INTERPRETERS.fullmatch(call.program)):
        return call.words[0] if call.words and "/" in call.words[0] else None
    for flag, word in zip(call.words, call.words[1:], strict=False):
        if flag == "-m" and word == "papermill":
            continue
        if flag in ("-c", "-e"):
            return None
        if not word.startswith("-"):
            return word.replace(".", "/") + ".py" if flag == "-m" else word
    return None
