import pytest

import autoresearch_nb as ar

BRIEF = """\
The metric is pending jobs, and lower is better.
Verify: `cat value.txt`
No new dependencies. Pagers are out of scope.
We assume that pending jobs are below 5 today.
"""


@pytest.fixture
def probed(project, rules_only):
    """A finished probe of a project whose number is in value.txt."""
    options = {"repo": project.path, "brief": BRIEF, "mode": "autonomous", "scope": "value.txt", "iterations": 1}
    return lambda **more: ar.probe("Lower the value of pending jobs", **options | more)
