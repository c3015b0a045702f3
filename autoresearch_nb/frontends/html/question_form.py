"""Open questions as one page that needs no network. Its button saves the answers as a file to send back."""

from collections.abc import Sequence
from html import escape

from autoresearch_nb.engine.forms import Question
from autoresearch_nb.engine.question_sheets import BY, RUN, advice
from autoresearch_nb.frontends.html import static

MARK = '<form id="autoresearch-answers"'

_STYLE = """<style>
body { max-width: 50em; margin: 2em auto; padding: 0 1em; }
textarea, input, button { font: inherit; padding: 0.4em 0.7em; margin: 0.2em 0; }
textarea { width: 100%; box-sizing: border-box; }
</style>"""
# No text of the run is in it: it reads all that it needs from the page.
_SCRIPT = """<script>
const form = document.forms[0], field = name => form.elements.namedItem(name);
const kept = "autoresearch-" + field("run").value + field("by").defaultValue;
const answers = () => Object.fromEntries(new FormData(form));
try {
  for (const [name, text] of Object.entries(JSON.parse(localStorage[kept]))) if (field(name)) field(name).value = text;
} catch {}
form.oninput = () => { try { localStorage[kept] = JSON.stringify(answers()); } catch {} };
for (const offer of form.querySelectorAll("[data-for]")) offer.onclick = () => {
  const box = field(offer.dataset.for), before = "only" in offer.dataset ? "" : box.value.trim();
  box.value = (before + "\\n" + offer.value).trim();
  form.oninput();
};
form.onsubmit = event => {
  event.preventDefault();
  const text = JSON.stringify(answers(), null, 2), link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], {type: "application/json"}));
  link.download = "answers-" + field("by").value.trim().replace(/[^\\p{L}\\p{N}]+/gu, "-") + ".json";
  link.click();
  document.getElementById("copy").value = text;
  document.getElementById("saved").hidden = false;
};
</script>"""


def _card(question: Question) -> str:
    name, only = escape(question.id), " data-only" * (question.kind == "choice")
    offers = " ".join(
        f'<button type="button" data-for="{name}"{only} value="{escape(option)}">{escape(option)}</button>'
        for option in question.options
    )
    box = f'<textarea name="{name}" rows="3" aria-label="Answer to {name}"></textarea>'
    return f'<div class="ar-card">{static.question(question)}{box}{offers}</div>'


def page(title: str, run: str, to: str, questions: Sequence[Question]) -> str:
    body = static.styled(
        static.title(title),
        static.paragraph(advice(to)),
        '<noscript><p class="ar-problem">Saving needs JavaScript. Open this file in a browser.</p></noscript>',
        f'{MARK}><input type="hidden" name="{RUN}" value="{escape(run)}">',
        f'<p><label>Your name <input name="{BY}" value="{escape(to)}" required></label></p>',
        *map(_card, questions),
        '<p><button type="submit">Save my answers</button></p></form><div id="saved" hidden>',
        static.paragraph("Send back the file that was saved. If none was, send this text.", "ar-notice"),
        '<textarea id="copy" rows="8" readonly aria-label="Your answers"></textarea></div>',
    )
    head = f'<meta name="color-scheme" content="light dark"><title>{escape(title)}</title>{_STYLE}'
    return f"{static.PAGE_START}{head}</head><body>\n{body}\n{_SCRIPT}\n</body></html>\n"
