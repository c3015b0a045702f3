"""The conventions that documents follow, and the words in which they count and number things.

Number words, column names such as "Status", and the profiles' headings are English.
"""

from typing import Any

from autoresearch_nb._util.safe_load import load_data

PACKAGE = "autoresearch_nb.workflows.converge"
VOCABULARY: dict[str, Any] = dict(load_data(PACKAGE, "profiles/vocabulary.yml"))
