# How to know what any release has written, wherever it lies now. Add to these when a page changes, and remove none.

# Patterns for the start of a line. A document needs three of its kind's, so it is still known after a few edits,
# and one that only has the same headings is not.
documents:
  plan and its artifacts:
    - '(plan|scope)-id: \W?\d{4}-\d\d-\d\d-\d{3}'
    - 'interactionMode: '
    - 'type: (plan|scope|research|design)$'
    - '## Implementation Units \(Phased\)'
    - ' *[-*] U\d+\. \*\*'
    - '## Learning Gaps'
    - '## (Requirements Found|High-Risk Detection)'
    - 'The search found \d+ patterns? in \d+ file'
  task:
    - 'plan-id: \W?\d{4}-\d\d-\d\d-\d{3}'
    - 'unit: U\d+'
    - 'estimated-effort: at most '
    - '# T\d\d+: '
    - '1\. \*\*Red:\*\* (Write|This needs no|Confirm that)'
    - '.* of the plan \['
  request:
    - 'type: user-input'
    - 'source: (user-prompt|document|previous-plan|hybrid)'
    - '# Request: '
    - '## Task Description'
  spec:
    - '## Out-of-scope'
    - '(What follows comes from|Nobody was asked\.|This is a draft: the probe)'
    - '(The code closest to this work is in|The work is confined to|No existing code was found)'
    - '(No single number measures its success|No measure of success has been agreed)'
    - '(The plan takes the following as given|No assumption has been stated)'
    - '(No risk has been named|Nothing has been ruled out)'
    - '(\d+ questions? still needs? an answer|No question is left open)'
    - '\*\*(What it does|In special cases|What stays as it is)\.\*\*'
  probe summary:
    - '# Probe summary: '
    - '\*\*[A-Z_]+\.\*\* '
    - 'Mode: \w+\. Judgement: '
    - '\| Constraints extracted +\|'
  conflicts:
    - '# (Contradictions|Hidden assumptions)$'
    - '## \\?\[R\d+( vs R\d+)?\\?\] '
    - '(This statement \(.*\) conflicts with|\| First +\|)'
  research:
    - '# Research: '
    - '\*\*[A-Z_]+\.\*\* '
    - '[-*] Researcher: '
    - '### Q\d+\. '
    - '[-*] \[.\] The researcher was dispatched'
  review:
    - '## Autoresearch(: | Convergence Report)'
    - '(## .* \d+ findings? → |### Score Trajectory)'
    - '(Converged|Not converged|Changes: |Decision: |Open at |[-*] \*\*Document type:)'
    - '### Remaining Findings'
  block to paste:
    - '\$autoresearch \w+$'
    - '\w+: '
    - 'Read .*handoff\.json first: '
  page:
    - '<!doctype html>'
    - '.*--ar-line:'
    - '.*class="ar[ -]'
  findings:
    - ' *"findings": \['
    - ' *"confidence": "(HIGH|MEDIUM|LOW|UNKNOWN)"'
    - ' *"ambiguities": \['
  handoff:
    - ' *"source": "\w+"'
    - ' *"chain_targets": '
    - ' *"known": \{'

# Lines of the indexes and the checklist, which may stand among a user's own.
entries:
  - '\| *\[\d{4}-\d\d-\d\d-\d{3,}\]\('
  - '\| *Plan *\| *Title *\| *Tier *\| *Recommended tier *\|'
  - '## \d{4}-\d\d-\d\d-\d{3,} — .*\n+[-*] \[.\] T\d+ — '
  - '[-*] \[.\] T\d+ (— .* \(`U\d+|\(P\d\): )'

# What lies beside each workflow's handoff.json and may have too little in it to be known by its lines.
run files:
  probe: [probe-spec.md, contradictions.md, hidden-assumptions.md, answers.yml, answered]
  research: [findings.json, answers.yml, answered]
  blueprint: [answers.yml, answered]
  converge: [report.md, changes.diff, answers.yml, answered]
  plan: [command.txt, checks, answers.yml, answered]
  scenario: [scenarios.md, use-cases.md, edge-cases.md, summary.md, scenarios.json, scenarios.feature, answers.yml, answered]
  reason: [answer.md, overview.md, lineage.md, candidates.md, judge-transcripts.md, answers.yml, answered]
  learn: [summary.md, validation-report.md, scout-context.md, changes.diff, answers.yml, answered]
  debug: [findings.md, eliminated.md, summary.md, findings.sarif, checks, answers.yml, answered]
  ship: [checklist.md, summary.md, findings.sarif, checks, answers.yml, answered]
  loop: [attempts, checks, answers.yml, answered]
