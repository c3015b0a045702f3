import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import autoresearch_nb as ar
from autoresearch_nb.workflows._shared.docs.files import Files
from autoresearch_nb.workflows.converge import modules
from autoresearch_nb.workflows.converge.fixing import Planner
from autoresearch_nb.workflows.converge.reviews.reviewer import Reviewer

HERE = Path(__file__).parent


class Folder:
    """A project's documents. `faults` and `mend` do without a run, which costs far more than a review."""

    def __init__(self, path):
        self.path = path
        path.mkdir()

    def write(self, files):
        for name, text in ({"a.md": files} if isinstance(files, str) else files).items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return self

    def copy(self, name):
        shutil.copytree(HERE / name, self.path, dirs_exist_ok=True)
        return self

    def text(self, name="a.md"):
        return (self.path / name).read_bytes().decode()

    def replace(self, name, old, new):
        assert old in self.text(name)
        return self.write({name: self.text(name).replace(old, new, 1)})

    def contents(self):
        found = (path for path in self.path.rglob("*.md") if path.relative_to(self.path).parts[0] != "converge")
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in found}

    def modules(self, profile=""):
        return modules.find(self.path, [str(self.path)], profile)

    def _reviews(self, files, profile="", depth="standard"):
        found = self.modules(profile)
        readings = Reviewer(self.path, depth=depth).review(found, files)
        return [(module, readings[module.name].review) for module in found]

    def findings(self, **terms):
        return [finding for _, review in self._reviews(Files(self.path), **terms) for finding in review.findings]

    def faults(self, severity="FAIL", **terms):
        return [finding for finding in self.findings(**terms) if finding.severity == severity]

    def mend(self, *kinds):
        """One round of mechanical fixes, and of the first fix for findings of these other kinds."""
        files = Files(self.path)
        for module, review in self._reviews(files):
            planner = Planner(module, review, files)
            for finding in review.findings:
                if finding.fixes and finding.kind in ("MECHANICAL", *kinds):
                    planner.add(finding, finding.fixes[0])
            files.apply(planner.plan().patches)
        return self

    def converge(self, paths=".", **options):
        return ar.converge(paths, repo=self.path, **options)

    def accept(self, run):
        """Chooses the first fix for each decision."""
        return run.answer({question.id: "Fix 1" for question in run.questions})

    def script(self, body, name="review.py"):
        """The command that runs it."""
        self.write({name: f"import json, re, sys\nfrom pathlib import Path\n{body}"})
        return shlex.join([sys.executable, "-S", str(self.path / name)])

    def printing(self, output):
        return self.script(f"print({json.dumps(output)!r})")


@pytest.fixture
def docs(tmp_path, rules_only):
    return Folder(tmp_path / "the döcs")


@pytest.fixture
def example(docs):
    return docs.copy("../../examples/docs")


@pytest.fixture
def library(docs):
    """A PRD and its design, as the `prd` and `design` profiles want them."""
    return docs.copy("project")
