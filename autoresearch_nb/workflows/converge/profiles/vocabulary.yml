# How a profile is detected: by so many signs in its main file.
conventions:
  design:
    file: design.md
    needs: 2
    signs: ['^#+ Documentation Foundation', '^#+ PRD Coverage Matrix', '^#+ ADR Compliance', '^#+ Self-Review Log', '^#+ Work Decomposition']
  prd:
    file: "*prd.md"
    needs: 3
    signs: ['^#+ Epic: ', '^#+ FR-[A-Z]+-[A-Z]', '^#+ P\d: ', '^\| ?Scope *\| ?(?:BRIEF|STANDARD|COMPREHENSIVE)', '^#+ Document History']
  spec-kit:
    file: spec.md
    needs: 2
    signs: ['^# Feature Specification', '^\*\*Feature Branch\*\*', '^## User Scenarios (?:&|and) Testing', '^#+ User Story \d.*Priority']
  kiro:
    file: requirements.md
    needs: 2
    signs: ['^# Requirements Document', '^### Requirement \d', '^#### Acceptance Criteria']
  adr:
    file: "[0-9][0-9][0-9]*.md"
    needs: 2
    signs: ['^#+ Context', '^#+ Decision(?: Outcome)?$', '^#+ Consequences', '^#+ Considered Options']

# What a number may count, and the prefixes of the ids that such things have.
counted:
  FRs|functional requirements: [FR]
  NFRs|non-functional requirements: [NFR]
  UCs|use cases: [UC]
  user stories|stories: [US]
  success criteria: [SC]
  business rules: [BR]
  tasks: [T, TASK]
  ADRs: [ADR]
  test cases: [TC]
id prefixes: FR NFR REQ UC US SC BR AC TC TASK ADR CHK
numbers: zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty
