import pytest

from autoresearch_nb.experiment.config import Config, read_config
from autoresearch_nb.workflows.plan.documents import block


@pytest.mark.parametrize(
    "text",
    [
        "Scope: *.py\nVerify: python a.py\n",
        "```yaml\nscope: '*.py'\nverify: python a.py\n```\n",
        "Scope:\xa0*.py\r\nVerify:\xa0python\xa0a.py\r\n",
        "    # pasted\n    Scope: *.py\n    Guard:\n    Verify: python a.py\n",
        "Scope: '*.py'\nVerify: \"python a.py\"\n",
    ],
)
def test_a_config_as_people_paste_it(text):
    settings = Config.from_keys(read_config(text, Config))
    assert (settings.scope, settings.verify, settings.guard) == (["*.py"], "python a.py", None)


def test_the_block_reads_back():
    keys = {"goal": "Less", "scope": "a.py", "metric": "n", "direction": "lower", "verify": 'cd a\necho "$N" \\'}
    settings = Config.from_keys(keys | {"protect": "b/**", "link": "data", "tune": "A=1..3; B", "hours": 2})
    assert Config.from_keys(read_config(block(settings), Config)).config_keys() == settings.config_keys()
