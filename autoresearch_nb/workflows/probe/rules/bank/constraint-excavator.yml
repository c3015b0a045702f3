- id: unwritten-rules
  weight: 0.2
  ask: "Which rule is so obvious to your team that nobody would think of writing it down for {effort}?"
  why: The topic names few limits, and the unspoken ones are those that an outsider breaks.
  say: "An unwritten rule is {}"
  type: Constraint
- id: deadline
  weight: 0.12
  ask: "By which date is {work} needed, and what happens on that date?"
  why: A date with an event behind it is a constraint, and one without is a wish.
  say: "The deadline is {}"
  numbers: {time: "The work is finished within {}"}
  type: Constraint
  covers: deadline|\bby (the end|q[1-4]|january|february|march|april|may|june|july|august|september|october|november|december)
- id: budget
  weight: 0.05
  ask: "How much may {work} cost to build, and to run each month?"
  why: Cost rules out designs faster than anything else.
  say: "The budget is {}"
  type: Constraint
  covers: budget|[$€£]\d
- id: approvals
  ask: "Whose approval does {effort} need, and how long does that take?"
  why: Approval is often the longest step.
  say: "Approval is needed from {}"
  type: Constraint
- id: peak-load
  domain: software
  weight: 0.08
  unless: ml
  ask: "How many {things|operations} are there each second at the busiest time?"
  why: The peak sizes the design.
  say: "The peak load is {}"
  numbers: {count: "The work must handle {} {things|operations} per second"}
  covers: per second|\brps\b|concurrent users
- id: environment
  domain: software
  ask: "Where does this run, and what is not available there: network, disk, threads, a long-lived process?"
  why: What works on a laptop may be impossible where it is deployed.
  say: "This runs on {}"
  type: Constraint
- id: rollback
  domain: software
  weight: 0.05
  ask: "How is {effort} switched off again if it misbehaves, and in how many minutes?"
  why: A change that cannot be undone needs far more care.
  say: "The way to switch it off is {}"
  offer: [A setting that needs no release, Reverting the release]
  covers: roll ?back|feature flag|kill switch
- id: compatibility
  domain: software
  weight: 0.06
  ask: "Which public names, formats or stored data must stay compatible?"
  why: Compatibility is owed to people who are not in the room.
  say: "What must stay compatible is {}"
  type: Constraint
  covers: compatib
- id: capacity-setting
  needs: capacity
  weight: -0.1
  ask: "{fact} How much of that may {effort} use up?"
  why: New work shares the capacity that is there.
  say: "The share of `{name}` that this work may use is {}"
  type: Constraint
- id: pending-retries
  theme: retry
  weight: -0.12
  ask: "During a long outage, how many {things|calls} may be waiting for another attempt at once?"
  why: Whatever waits holds memory, a thread or a connection.
  say: "The limit on {things|calls} that wait at once is {}"
  numbers: {count: "At most {} {things|calls} wait for another attempt at once"}
  type: Constraint
- id: cache-memory
  theme: cache
  ask: "How much memory may the cache use, and what goes first when it is full?"
  why: A cache without a bound is a leak.
  say: "The bound on the cache is {}"
  numbers: {size: "The cache uses at most {}"}
  type: Constraint
- id: guess-limit
  theme: auth
  unless: keys
  ask: "How many failed tries are allowed in an hour, for one account and for one address?"
  why: Without a limit, every secret can be guessed.
  say: "The limit on failed tries is {}"
  type: Constraint
- id: storage-life
  theme: [upload, data]
  ask: "Where are the {things|files} stored, and for how long?"
  why: Storage grows until a rule stops it.
  say: "The {things|files} are kept {}"
  numbers: {time: "The {things|files} are kept for {}"}
  type: Constraint
- id: money-rules
  theme: payment
  ask: "Which tax, invoicing or card-data rules apply?"
  why: They dictate what is stored, and for how long.
  say: "The financial rules that apply are {}"
  type: Constraint
  offer: [Card numbers never reach our servers]
- id: downtime
  theme: migration
  ask: "How much downtime may the changeover take?"
  why: None at all is a much larger project than ten minutes.
  say: "The downtime allowed is {}"
  numbers: {time: "The changeover takes at most {} of downtime"}
  type: Constraint
- id: provider-limits
  theme: [notify, api]
  weight: -0.12
  ask: "Which rate limits or terms does the other side impose?"
  why: Their limit is your limit.
  say: "The other side's limits are {}"
  type: Constraint
- id: compute
  theme: ml
  ask: "How long may one training run take, and on which hardware?"
  why: It decides how many ideas can be tried.
  say: "The budget for one training run is {}"
  numbers: {time: "One training run takes at most {}"}
  type: Constraint
- id: accessibility
  domain: product
  ask: "Which accessibility standard must {effort} meet?"
  why: It is cheap at the start and dear afterwards.
  say: "The accessibility standard is {}"
  type: Constraint
  offer: [WCAG 2.2 AA]
- id: design-system
  domain: product
  ask: "Which design, brand or app-store rules bind {effort}?"
  why: They can veto a finished design.
  say: "The design rules that apply are {}"
  type: Constraint
- id: regulation
  domain: [security, business]
  weight: 0.1
  ask: "Which laws, standards or contracts govern {effort}?"
  why: Compliance stays invisible until it is broken.
  say: "The rules that govern this work are {}"
  type: Constraint
  offer: [GDPR, SOC 2, None]
  covers: gdpr|hipaa|soc ?2|pci
- id: audit-trail
  domain: security
  ask: "Which actions must leave an audit record, and for how long is it kept?"
  why: What was not recorded cannot be investigated.
  say: "An audit record is kept of {}"
- id: residency
  domain: security
  ask: "In which countries may the data be stored and processed?"
  why: It rules out vendors and regions.
  say: "The data may be held in {}"
  type: Constraint
- id: service-level
  domain: business
  ask: "Which response times have been promised to customers or other teams?"
  why: Existing promises bind the new process.
  say: "The promised response time is {}"
  type: Constraint
- id: rights
  domain: content
  ask: "Which sources, images or data may not be used or quoted?"
  why: Rights and confidentiality can sink a finished piece.
  say: "What may not be used is {}"
  type: Constraint
- id: house-style
  domain: content
  ask: "Which style guide, venue or ethics rules apply?"
  why: They fix the length, form and method before you start.
  say: "The rules of the venue are {}"
  type: Constraint
- id: risk-bound
  after: risk
  ask: 'You said "{said}". What is the most damage that you could accept from that, as a number?'
  why: A bound turns a worry into a guard.
  say: 'The most damage accepted from "{said}" is {}'
  type: Constraint
