# Takes both Nygard's form and MADR.
extends: general
without: record
files: ["!readme.md", "!index.md", "!*template*"]
rules:
  - {heading: Context, also: [Context and Problem Statement, Problem Statement, Problem, Background, Motivation], severity: WARN}
  - heading: Decision
    also: [Decision Outcome, Decisions, Outcome, Proposal, Resolution, Solution, Proposed Solution]
    # Nor is it asked of a record in another form or language, which has neither of the other two headings.
    unless: '(?i)^\W*(?:decision|chosen option)\W*:|\A(?![\s\S]*^#+ [\d. ]*(?:Context|Consequences))'
  - {heading: Consequences, also: [Implications, Trade-offs, Pros and Cons of the Options], severity: WARN}
  - {id: status, contains: '(?i)^[\W\d]{0,8}status\b', says: it gives no status, severity: WARN}
  - id: superseded
    absent: '(?i)^\W*(?:status\W*)?superseded\W*$'
    unless: '(?i)superseded by|replaced by'
    says: It is superseded, but does not say by what.
    severity: WARN
