"""The templates of the report, and of what a model is told."""

from autoresearch_nb.text.templates import Templates

render = Templates("autoresearch_nb.workflows.converge", "pages").page
