"""Whether the files, pages and labels that reStructuredText links to exist."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from autoresearch_nb._util.disk import text_of
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.typos import closest
from autoresearch_nb.workflows._shared.findings import Severity
from autoresearch_nb.workflows.learn.checks.code import DOCUMENTS, Code
from autoresearch_nb.workflows.learn.checks.mentions import Mention
from autoresearch_nb.workflows.learn.checks.references import Stale

_LABEL = re.compile(r"(?m)^\s*\.\. _`?([^:`\n]{1,200})`?:\s*$|^\((\S{1,200})\)=|^\s+:name: (.{1,200})")
_TITLE = re.compile(r"(?m)^(.{1,200})\n[-=~^#*+`'\"]{3,}\s*$|^#+ (.{1,200})")
_BUILT_IN = ("genindex", "modindex", "search")


class Site:
    def __init__(self, code: Code, documents: Sequence[Document]) -> None:
        self._code = code
        texts = [*(each.text for each in documents), *(text for text in code.texts.values() if ".. _" in text)]
        self._labels = {"".join(label).strip().lower() for text in texts for label in _LABEL.findall(text)}
        self._titles = {"".join(title).strip().lower() for each in documents for title in _TITLE.findall(each.text)}

    def stale(self, document: Document, mention: Mention) -> Stale | None:
        root, target = self._code.root, mention.text
        here = (root / document.path).parent
        top = next((up for up in (here, *here.parents) if up.is_relative_to(root) and (up / "conf.py").exists()), here)
        settings = text_of(top / "conf.py")
        if target in _BUILT_IN or re.search(r"[:*{<|]", target) or not target:
            return None
        if mention.kind == "label":
            if target.lower() in self._labels or ("autosectionlabel" in settings and target.lower() in self._titles):
                return None
            message, meant = f"No document has the label `{target}`.", closest(target.lower(), sorted(self._labels))
            return Stale("anchor", "WARN" if "intersphinx" in settings else "FAIL", target, message, meant)
        # An included document's paths count from the one that includes it, which is likeliest at the top.
        places = [Path(os.path.normpath(base / target.lstrip("/"))) for base in (here, top)]
        suffixes = ("", *DOCUMENTS, ".txt", ".ipynb") if mention.kind == "page" else ("",)
        files = [f"{place}{suffix}" for place in places for suffix in suffixes]
        if any(os.path.exists(file) or os.path.relpath(file, root) in self._code.paths for file in files):  # noqa: PTH110 - that raises for a long name
            return None
        ways = [Path(os.path.relpath(root / path, here)) for path in self._code.files]
        meant = closest(target, [(way.with_suffix("") if mention.kind == "page" else way).as_posix() for way in ways])
        severity: Severity = "FAIL" if os.path.isdir(places[0].parent) else "WARN"  # noqa: PTH112 - a folder may be generated
        return Stale("link", severity, target, f"The link leads to `{target}`, which does not exist.", meant)
