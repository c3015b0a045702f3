# The order of authority, highest first. A pattern is tried on the path in lower case, and the last folder or name that
# matches gives a document its role.
authority:
  adr: adrs?|architecture-decisions|adr[-_]?\d.*
  pattern: patterns?
  architecture: architecture(?=/)
  requirements: (?:.*[-_.])?prd|spec|requirements|probe-spec
  contract: api[-_]?(?:surface|contracts?|spec|reference)|api|contracts?|endpoints
  design: (?:.*[-_.])?design|plan|data-model|architecture
  backend: backend
  mockup: ui-mockups?
  diagram: diagrams?|sequences
  tests: test[-_]?(?:plans?|cases)|tests|tasks|quickstart
  use case: use-cases?|uc-.*
  readme: readme|index
history: change-?log.*|changes|history|news|release[-_]?notes|releases|upgrading|migration.*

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

# What a title says besides its subject.
title label: >-
  (?i)^(?:(?:feature|product|technical|implementation|requirements?|design|specification|spec|document|plan|prd|tasks)\b ?)+(?:$|[:—–-] )

# What a number may count, and the prefixes of the ids that such things have.
counted:
  FRs|functional requirements: [FR]
  NFRs|non-functional requirements: [NFR]
  requirements: [FR, REQ, Requirement]
  UCs|use cases: [UC]
  user stories|stories: [US, User Story]
  success criteria: [SC]
  business rules: [BR]
  tasks: [T, TASK]
  ADRs: [ADR]
  test cases: [TC]
id prefixes: FR NFR REQ UC US SC BR AC TC TASK ADR CHK
numbers: zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty
units: >-
  seconds minutes hours days weeks months years times bytes bits ms characters chars digits spaces lines pixels points
  decimals places levels dimensions arguments args is was has as its this does plus less
# Words in a heading under which a figure may rightly differ from the same one elsewhere.
cases: >-
  free trial starter pro premium enterprise paid development staging production sandbox mobile desktop android ios windows
  linux macos legacy
# Words that do not tell one error from another.
filler: >-
  the an is are be was has have that this it its with for of to in on if when then and or by as error status code http
  return returns respond responds response expect expects expected gives gets answers test request should must shall
# Patterns for what cannot be tested.
vague:
  - (?:appropriate|sufficient|adequate|intuitive|seamless)(?:ly)?
  - reasonabl[ey]
  - quickly|properly|gracefully|efficiently|easily|timely
  - (?<!fail )(?<!fails )fast(?! path)
  - user[- ]friendly|easy to use
  - as needed|as soon as possible|where possible
  - (?:performs?|works?|scales?) well|(?:good|high|great|acceptable) performance|performant|robust|scalable|acceptable
  - (?:be|is|are|feels?|remains?|stays?) (?:responsive|quick|efficient|smooth)
  - TB[DC]
  - etc\.
  - and/or
