"""The templates of the report, and of what a model is told."""

from autoresearch_nb.workflows._shared.templates import Templates

render = Templates("converge").page
