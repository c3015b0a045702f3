# For any Markdown. It asks for no structure, only that what a document says about itself and its neighbours is true.
rules:
  - check: syntax
  - check: links
  - check: tables
  - check: counts
  - check: ids
  - check: traces
  - {check: routes, depth: standard}
  - {check: vague, depth: standard}
  - {check: conflicts, depth: standard}
