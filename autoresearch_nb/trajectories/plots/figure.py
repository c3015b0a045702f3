"""A figure that takes on the text colour of the page around it, so that it suits light and dark themes."""

import io
import re

import matplotlib
from matplotlib.figure import Figure

from autoresearch_nb._util.ipython import is_interactive_kernel


class ThemedFigure(Figure):
    def _repr_html_(self) -> str | None:
        # JupyterLab strips SVG from a notebook that it did not run itself, so papermill gets the PNG alone.
        return to_svg(self) if is_interactive_kernel() else None

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def new_figure(width: float, height: float) -> Figure:
    return ThemedFigure(figsize=(width, height), layout="constrained")


def to_svg(figure: Figure) -> str:
    image = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": "autoresearch"}):  # the same figure gives the same text
        figure.savefig(image, format="svg", transparent=True, metadata={"Date": None})
    svg = image.getvalue()
    # Its style sheet would apply to the whole page.
    svg = re.sub(r"(?s)<metadata>.*?</metadata>|<style.*?</style>", "", svg[svg.index("<svg") :])
    sized = '<svg fill="currentColor" style="max-width:100%;height:auto"'
    return svg.replace("#000000", "currentColor").replace("<svg", sized, 1)
