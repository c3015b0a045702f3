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
vague:
  - appropriate
  - appropriately
  - reasonable
  - reasonably
  - quickly
  - user-friendly
  - intuitive
  - properly
  - sufficient
  - as needed
  - etc.
  - and/or
  - adequate
  - gracefully
  - seamlessly
  - fast
  - easy to use
  - timely
