"""Which languages and frameworks a project is built with, from the files that declare them."""

import re
from collections import Counter
from pathlib import Path

from pydantic import BaseModel

from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb.project.files import list_files, read_unredacted, role

CATALOGUE = load_data("autoresearch_nb.project", "patterns.yml")

_NOT_A_DEPENDENCY = re.compile(
    r"""(?im)^[ \t]*(?:#|//).*|^[^\w\n]*(?:description|keywords)\W*[=:>].*|^.*(?:::|https?://).*|^\[tool\..*"""
)


class Stack(BaseModel, frozen=True):
    name: str
    version: str = ""
    """As declared, such as ">=3.9". Empty if the project does not say."""
    file: str
    frameworks: list[str] = []

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip() + (f" ({', '.join(self.frameworks)})" if self.frameworks else "")


def detect_stack(root: Path) -> list[Stack]:
    """The one with the most source files first. Empty if no manifest is found at the top or two folders down."""
    paths = list_files(root)
    suffixes = Counter(path.rpartition(".")[2] for path in paths if role(path) == "source")
    near = [path for path in paths if path.count("/") <= 2 and role(f"{path.rpartition('/')[0]}/a.c") == "source"]
    found = []
    for name, entry in CATALOGUE["stacks"].items():
        files = [path for manifest in entry["manifests"].split() for path in near if path.split("/")[-1] == manifest]
        files = [path for path in files if "/" not in path] or files
        if not files:
            continue
        texts = {path: read_unredacted(root, path) for path in files}
        versions = ((path, re.search(entry["version"], text)) for path, text in texts.items())
        file, version = next(((path, match[1].strip()) for path, match in versions if match), (files[0], ""))
        declared = _NOT_A_DEPENDENCY.sub("", "\n".join(texts.values())).lower()
        own = re.findall(r"""(?m)^[^\w\n]*name["']?\s*[=:]\s*["']?([\w-]+)""", declared)[:1]
        known = [each for each in entry["frameworks"].split() if each not in own]
        frameworks = [each for each in known if re.search(rf"(?<![\w-]){re.escape(each)}(?!\w)", declared)]
        label = "Kotlin" if name == "Java" and suffixes["kt"] > suffixes["java"] else name
        stack = Stack(name=label, version=version, file=file, frameworks=frameworks)
        found.append((sum(suffixes[suffix] for suffix in entry["suffixes"].split()), stack))
    return [stack for _, stack in sorted(found, key=lambda pair: -pair[0])]
