extends: general
rules:
  - check: kiro-tasks
  - {file: requirements.md, severity: WARN}
  - {files: requirements.md, heading: "## Introduction", also: [Overview, Project Description], severity: WARN}
  - {files: requirements.md, heading: "## Requirements", also: [Functional Requirements], unless: '^## [^\x00-\x7f]{2}'}
  - id: criteria
    files: requirements.md
    each: '^Requirement \d'
    contains: '^ {0,3}(?:\**\d+(?:\.\d+)?[.):*]*|[-*]) |\bSHALL\b'
    says: it has no acceptance criteria
  - id: story
    files: requirements.md
    each: '^Requirement \d'
    contains: '(?i)User Story|Objective'
    says: it has no user story or objective
    severity: WARN
  - id: ears
    files: requirements.md
    each: '^Requirement \d'
    absent: '(?i)^\d+\. (?!.*\bshall\b).*\.$|^\d+\. (?:WHEN|IF|WHILE|WHERE)\b(?!.*\bshall\b).* THEN '
    says: The criterion does not say what the system SHALL do.
    severity: WARN
    depth: standard
  - {files: design.md, heading: "## Overview", severity: WARN}
  - {files: design.md, heading: "## Architecture", severity: WARN}
  - {files: design.md, heading: "## Components and Interfaces", severity: WARN}
  - {files: design.md, heading: "## Data Models", severity: WARN}
  - {files: design.md, heading: "## Error Handling", severity: WARN}
  - {files: design.md, heading: "## Testing Strategy", severity: WARN}
