"""Notes what a verify's or a guard's Python loads, which files print its numbers, and how it ends.

Python imports this as it starts, since its folder is on PYTHONPATH. It uses no tracing, which would slow what is being
timed. `tracing.py` reads the notes: a kind, some files and a text on each line, with tabs between them.
"""

from __future__ import annotations

import atexit
import os
import sys

TYPE_CHECKING = False  # importing typing would add to the time of every start
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

LIBRARY, UNKNOWN = "-", "?"
_HERE = os.path.dirname(os.path.realpath(__file__))
_RECENT = 100


class _Observer:
    def __init__(self, log: str, top: str, project: str) -> None:
        self.log, self.top, self.project, self.pid = log, top + os.sep, project, os.getpid()
        self.libraries = ("<frozen", _HERE, os.path.dirname(os.path.realpath(os.__file__)) + os.sep)
        self.names: dict[str, str] = {}
        self.main: FrameType | None = None
        self.exit: tuple[list[str], object] | None = None
        self.recent: list[tuple[str, str]] = []
        self.finishers: list[Callable[[], None]] = []
        self.last_script, self.has_ended = LIBRARY, False
        self.is_first = os.environ.setdefault("AUTORESEARCH_FIRST_PYTHON", str(self.pid)) == str(self.pid)
        """Whether no other Python started this one."""

    def note(self, kind: str, files: list[str], text: str = "") -> None:
        line = "\t".join([kind, "\x1f".join(files), " ".join(text.split())]) + "\n"
        try:
            with open(self.log, "ab") as log:
                log.write(line.encode("utf-8", "replace"))
        except Exception:  # the user's code must not fail for our sake, also while Python shuts down
            return

    def name(self, file: str) -> str:
        if file not in self.names:
            path = file if file.startswith("<") else os.path.realpath(file)
            if path.startswith(self.libraries) or "-packages" + os.sep in path:
                self.names[file] = LIBRARY
            else:
                self.names[file] = os.path.relpath(path, self.project) if path.startswith(self.top) else UNKNOWN
        return self.names[file]

    def stack(self) -> list[str]:
        """The files that have led here. A bare callback, as in `atexit.register(print, …)`, could be anyone's."""
        frames, frame = [], sys._getframe().f_back
        while frame:
            frames.append(frame)
            frame = frame.f_back
        if self.main is None and not self.has_ended:
            self.main = next((each for each in frames[::-1] if each.f_globals.get("__name__") == "__main__"), None)
            if self.main and self.is_first:
                self.note("began", [self.script()], str(self.pid))
        files = {self.script() if self.is_main(each) else self.name(each.f_code.co_filename) for each in frames}
        return sorted(files) if files != {LIBRARY} or self.main in frames else [UNKNOWN]

    def is_main(self, frame: FrameType) -> bool:
        return self.main is not None and frame.f_code.co_filename == self.main.f_code.co_filename

    def script(self) -> str:
        name = self.name(self.main.f_code.co_filename) if self.main else self.last_script
        return LIBRARY if name == UNKNOWN else name

    def loading(self, get_code: Callable[..., Any]) -> Callable[..., Any]:
        def observed(loader: Any, name: str) -> Any:
            if self.main is None:
                self.stack()
            if (file := self.name(str(loader.path))) not in (LIBRARY, UNKNOWN):
                self.note("loaded", [file])
            return get_code(loader, name)

        return observed

    def writing(self, write: Callable[[str], int]) -> Callable[[str], int]:
        line, files, recent, frame = "", set(), self.recent, sys._getframe

        def observed(text: str) -> int:
            nonlocal line
            count = write(text)
            if line or "METRIC" in text:
                files.update(self.stack())
                *whole, line = (line + text).replace("\r", "\n").split("\n")
                for each in whole:
                    if "METRIC" in each:
                        self.note("line", sorted(files), each)
                if "METRIC" not in line:
                    line = ""
                    files.clear()
            elif self.has_ended:
                self.note("wrote", [UNKNOWN], text[-2000:])
            else:
                caller = frame().f_back
                recent.append((caller.f_code.co_filename if caller else "<callback>", text))
                if len(recent) > 2 * _RECENT:
                    del recent[:_RECENT]
            return count

        def finish() -> None:
            if line:
                self.note("line", sorted(files), line)

        self.finishers.append(finish)
        return observed

    def exiting(self, leave: Callable[..., Any], *, at_once: bool) -> Callable[..., Any]:
        def observed(*status: object, **named: object) -> Any:
            self.exit = self.stack(), next(iter((*status, *named.values())), None)
            if at_once:
                self.end(at_once=True)
            return leave(*status, **named)

        return observed

    def end(self, at_once: bool = False) -> None:
        if os.getpid() != self.pid:  # a forked worker always leaves by os._exit
            return
        script = self.script()
        for finish in self.finishers:
            finish()
        for file, text in self.recent:
            is_script = self.main is not None and file == self.main.f_code.co_filename
            if text.strip():
                self.note("wrote", [script if is_script else self.name(file)], text[-2000:])
        self.recent.clear()
        paths = (vars(module).get("__file__") for module in list(sys.modules.values()) if type(module) is type(os))
        inside = {self.name(path) for path in paths if isinstance(path, str) and self.top in path}
        self.note("loaded", sorted((inside | {script}) - {LIBRARY, UNKNOWN}))
        if at_once or not self.ran_to_its_end():
            files, status = self.exit or ([UNKNOWN], hasattr(sys, "last_value"))
            if not status:
                self.note("exit", [script, *files])
        self.note("ended", [], str(self.pid))
        # Held any longer, the script's files would not be closed as they otherwise are.
        self.main, self.last_script, self.has_ended = None, script, True

    def ran_to_its_end(self) -> bool:
        """A SystemExit leaves no trace but the instruction at which the script stopped."""
        if self.main is None:
            return True
        from opcode import opname

        return opname[self.main.f_code.co_code[self.main.f_lasti]].startswith(("RETURN", "RAISE"))


def _observe(log: str, top: str, project: str) -> None:
    observer = _Observer(log, top, project)
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    loader.get_code = observer.loading(loader.get_code)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        vars(stream)["write"] = observer.writing(stream.write)
    vars(sys)["exit"] = observer.exiting(sys.exit, at_once=False)
    vars(os)["_exit"] = observer.exiting(os._exit, at_once=True)
    atexit.register(observer.end)  # the first to be registered is the last to be called


if __name__ == "sitecustomize":
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != _HERE]
    if "AUTORESEARCH_TRACE" in os.environ:
        _observe(*os.environ["AUTORESEARCH_TRACE"].split("\n"))
    _ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)  # the one that this has hidden
    except ImportError:
        sys.modules[__name__] = _ours
