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
