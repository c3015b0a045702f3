# For any Markdown. It asks for no structure, only that what a document says about itself and its neighbours is true.
rules:
  - check: syntax
  - check: links
  - check: tables
  - check: counts
  - check: ids
  - check: traces
  # Records that lie within a larger set are reviewed with it.
  - id: record
    files: ["adr/*[0-9]*", "adrs/*[0-9]*", "!*template*"]
    heading: Decision
    also: [Decision Outcome, Decisions, Outcome, Proposal, Resolution, Solution, Proposed Solution]
    unless: '(?i)^\W*(?:decision|chosen option)\W*:|\A(?![\s\S]*^#+ [\d. ]*(?:Context|Consequences))'
  - {check: routes, depth: standard}
  - {check: vague, depth: standard}
  - {check: conflicts, depth: standard}
