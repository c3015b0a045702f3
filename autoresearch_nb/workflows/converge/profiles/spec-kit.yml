extends: general
rules:
  - check: stories
  - {file: spec.md, severity: WARN}
  - {files: spec.md, heading: "## User Scenarios & Testing", also: [User Scenarios, User Stories]}
  - {files: spec.md, heading: "## Requirements"}
  - {files: spec.md, heading: "### Functional Requirements", unless: '\A(?![\s\S]*^#+ [\d. ]*Requ)'}
  # The earliest templates had a checklist in place of success criteria.
  - {files: spec.md, heading: "## Success Criteria", also: [Review & Acceptance Checklist]}
  - {files: plan.md, heading: "## Summary", severity: WARN}
  - {files: plan.md, heading: "## Technical Context", severity: WARN}
  - {files: plan.md, heading: "## Constitution Check", severity: WARN}
  - {files: plan.md, heading: "## Project Structure", severity: WARN}
  - id: story
    files: spec.md
    each: '^User Story \d'
    contains: '(?i)\bthen\b|Acceptance Criteria'
    says: it needs a scenario with Given, When and Then
  - {id: story, files: spec.md, each: '^User Story \d', contains: 'Priority\W{1,5}P\d', says: it has no priority, severity: WARN}
  - id: unresolved
    files: [spec.md, plan.md, tasks.md, data-model.md]
    absent: '\[NEEDS CLARIFICATION: |:\** NEEDS CLARIFICATION'
    says: A question is still marked NEEDS CLARIFICATION.
  - id: unresolved
    files: [spec.md, plan.md, tasks.md]
    absent: '\[(?:FEATURE(?: NAME)?|DATE|Brief Title|###-feature-name)\](?![(\[])|\$ARGUMENTS'
    says: A placeholder of the template is still here.
  - {id: unchecked, files: checklists/*.md, absent: '^ *- \[ \]', says: This item is not ticked., severity: WARN, depth: comprehensive}
