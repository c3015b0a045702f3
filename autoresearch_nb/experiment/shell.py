"""A shell command as the programs that it would run, seen through quotes, wrappers and `bash -c`. Nothing is run."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from tree_sitter import Language, Node, Parser

from autoresearch_nb._util import limits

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
_MAX_HEIGHT = 2 * limits.COMMAND_PROGRAMS  # of the syntax tree, in which each && is a level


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
    excess: str = ""
    """The limit that it is past, if any. The rest of it was then not read."""


@cache
def _language() -> Language:
    import tree_sitter_bash

    return Language(tree_sitter_bash.language())


class _TooLargeError(Exception):
    pass


def parse(command: str) -> Script:
    script = Script()
    try:
        if len(command) > limits.COMMAND_CHARACTERS:
            raise _TooLargeError(f"it has more than {limits.COMMAND_CHARACTERS:,} characters")
        script.is_valid = _read(command, script, (), 0)
    except _TooLargeError as error:
        script.excess = str(error)
    return script


def _read(command: str, script: Script, wrappers: tuple[str, ...], depth: int) -> bool:
    """Adds to the script what the command holds, and says whether its syntax is valid."""
    if depth > _MAX_DEPTH:
        raise _TooLargeError(f"it nests shells more than {_MAX_DEPTH} deep")
    # The grammar takes a line that starts with a backslash for the rest of the line before it.
    command = re.sub(r"(?<!\\)\n\\(?=\w)", "\n", command)
    root = Parser(_language()).parse(command.encode(errors="replace")).root_node
    nodes = list(_walk(root))
    programs = len(script.calls) + sum(node.type in ("command", "function_definition") for node in nodes)
    if programs > limits.COMMAND_PROGRAMS:
        raise _TooLargeError(f"it runs more than {limits.COMMAND_PROGRAMS} programs")
    if _height(root) > _MAX_HEIGHT:
        raise _TooLargeError("its brackets are nested too deeply to be read")
    # For each command, its own call and then those of any shell that it starts.
    plain = {node: [_plain_call(node)] for node in nodes if node.type == "command"}
    for node in nodes:
        if node.type == "command":
            call = _call(node, plain)
            script.calls.append(Call(call.words, wrappers + call.wrappers, call.fed_by))
            known = len(script.calls)
            for text in _code_in(call, node):
                _read(text, script, wrappers + call.wrappers, depth + 1)
            plain[node] += script.calls[known:]
        elif node.type == "file_redirect" and ">" in _text(node):
            script.written += map(_word, node.children_by_field_name("destination"))
        elif node.type == "function_definition":
            name = _text(node.child_by_field_name("name"))
            again = sum(_text(inner) == name for inner in _walk(node) if inner.type == "command_name")
            script.forks_itself |= again > 1 or (again == 1 and bool(re.search(r"(?<![&|>])[&|](?![&|])", _text(node))))
    return not root.has_error


def _height(root: Node) -> int:
    level, height = [root], 0
    while level := [child for node in level for child in node.children]:
        height += 1
    return height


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


def _call(node: Node, plain: dict[Node, list[Call]]) -> Call:
    sources, outer = [node], node
    while outer.parent:
        if outer.parent.type == "pipeline":
            sources += (stage for stage in outer.parent.named_children if stage.end_byte <= outer.start_byte)
        elif outer.parent.type == "redirected_statement":
            sources += outer.parent.children_by_field_name("redirect")
        outer = outer.parent
    feeders = (inner for source in sources for inner in _walk(source) if inner.type == "command" and inner != node)
    return replace(plain[node][0], fed_by=tuple(call for feeder in feeders for call in plain[feeder]))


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


def sourced(script: str) -> set[str]:
    """The names, without their folders, of the files that a script runs in its own shell."""
    calls = parse(script).calls
    return {call.words[1].rpartition("/")[2] for call in calls if call.words[1:] and call.words[0] in (".", "source")}


def quiet_exits(script: str) -> int:
    """How many of its commands could end its shell with success."""
    calls = (call for call in parse(script).calls if call.words)
    return sum(
        "exec" in call.wrappers or (call.program == "exit" and not re.fullmatch(r"[1-9]\d*", "".join(call.words[1:])))
        for call in calls
    )
