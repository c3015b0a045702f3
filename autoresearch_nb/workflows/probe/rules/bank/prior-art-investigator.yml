- id: reverted
  needs: revert
  weight: 0.15
  ask: "Something like this was taken back. {fact} What broke then, and what is different now?"
  why: The cause of a revert is a requirement that was learnt the hard way.
  say: "The earlier try was taken back for this reason: {}"
  type: Risk
- id: standing-rule
  needs: note
  weight: 0.02
  ask: "{fact} What should the rule be after this change?"
  why: A rule that someone took the trouble to write down should not change by accident.
  say: 'The rule "{value}" becomes: {}'
  shows: itself
- id: earlier-change
  needs: history
  weight: -0.08
  ask: "{fact} What from that earlier change has to survive this one?"
  why: It was made for a reason that may still hold.
  say: 'What has to survive of "{value}" is {}'
  type: Constraint
  offer: [All of it]
- id: todo
  needs: todo
  weight: -0.12
  ask: "{fact} What has kept that from being done so far?"
  why: Whatever blocked it then may block you now.
  say: 'What has held up "{value}" is {}'
  type: Risk
- id: setting
  needs: setting
  weight: -0.1
  ask: "{fact} What should it be after this change?"
  why: The number was chosen for how things were before.
  say: "`{name}` becomes {}"
  type: Constraint
  shows: itself
- id: flag
  needs: flag
  weight: -0.15
  ask: "{fact} How should {effort} behave when it is switched the other way?"
  why: Somebody runs with the other value.
  say: "When `{name}` is switched the other way, {}"
- id: pinned-tests
  needs: tests
  weight: -0.15
  ask: "{fact} Which of the expectations there are allowed to change?"
  why: A test that has to be edited marks a change of contract.
  say: "The existing test expectations that may change are {}"
  type: Constraint
  offer: [The existing tests must pass unchanged]
- id: reuse-anchor
  needs: anchor
  weight: -0.2
  ask: "The closest code is {value}. Where should the new behaviour live: in it, around it, or somewhere else?"
  why: A second way of doing the same thing has to be maintained too.
  say: "With {value} as the closest code, the new behaviour lives {}"
  type: Constraint
  offer: ["In {value}", "In new code around {value}"]
- id: runtime
  domain: software
  weight: 0.02
  shows: runtime
  ask: "Which language and runtime versions must {effort} run on?"
  confirm: "{fact} Confirm that for {effort}, or name the versions that differ."
  why: The oldest version decides what can be used.
  say: "The work must run on {}"
  type: Constraint
  covers: (python|node|go|ruby|rust) ?\d
- id: dependencies
  domain: software
  weight: 0.04
  shows: dependencies
  ask: "Which existing library should {effort} build on, and which new ones are allowed?"
  why: Something installed may do most of this already.
  say: "The libraries to build on are {}"
  type: Constraint
  offer: [No new dependencies]
  covers: dependenc
- id: direct-write
  needs: write
  weight: -0.15
  ask: "{fact} What should happen to that write if the new step after it fails?"
  why: A write and its side effect can succeed separately.
  say: "If a step after the write in `{owner}` fails, {}"
  offer: [The write stands, The write is rolled back]
- id: tried-before
  weight: 0.08
  unless: [reverted, existing-coverage]
  ask: "What has been tried before in place of {work}, and why was it dropped?"
  why: Earlier failures are the cheapest tests that you will get.
  say: "Tried before: {}"
  type: Assumption
  offer: [Nothing]
- id: model-to-follow
  ask: "Which existing product or piece of work does this well, and what would you copy from it?"
  why: A model to point at says more than a description.
  say: "The model to follow is {}"
- id: who-knows
  weight: -0.05
  ask: "Who knows most about how this works today, and what would they warn you of?"
  why: Some constraints are written nowhere.
  say: "A warning from those who know it is {}"
  type: Risk
- id: other-retry-layers
  theme: retry
  weight: -0.18
  ask: "Which other layers already retry {things|calls}: callers, proxies, a library, a job runner?"
  why: Three layers of three attempts make twenty-seven.
  say: "The other layers that already retry are {}"
  type: Risk
  offer: [None]
- id: other-caches
  theme: cache
  weight: -0.1
  ask: "Which caches already sit on this path: browser, CDN, ORM, database?"
  why: Their lifetimes add up.
  say: "The caches already on this path are {}"
  type: Assumption
- id: baseline-model
  theme: ml
  ask: "What does the simplest baseline score on the same data?"
  why: A model has to beat the rule of thumb that it replaces.
  say: "The simplest baseline scores {}"
  type: Assumption
- id: earlier-tuning
  theme: speed
  weight: -0.08
  ask: "Which speed-ups have been tried already, and what did each gain?"
  why: It keeps a loop from repeating them.
  say: "The speed-ups already tried are {}"
  type: Assumption
- id: odd-data
  theme: [data, migration]
  weight: -0.05
  ask: "Which oddities does the existing data hold: old formats, manual fixes, duplicates?"
  why: Real data remembers every earlier version.
  say: "The existing data holds {}"
  type: Risk
- id: billing-promises
  theme: payment
  weight: -0.05
  ask: "Which old plans, discounts or special deals still have to be honoured?"
  why: Prices promised once are promised for good.
  say: "The old terms to honour are {}"
  type: Constraint
- id: complaints
  domain: product
  ask: "What do support requests or recordings show people getting stuck on today?"
  why: What people did is better evidence than what they might do.
  say: "People get stuck on {}"
  type: Assumption
- id: past-findings
  domain: security
  ask: "Which earlier incident or audit finding touches {effort}?"
  why: A repeated finding is judged more harshly than a new one.
  say: "An earlier finding in this area is {}"
  type: Risk
  offer: [None]
- id: unofficial-process
  domain: business
  weight: 0.1
  theme: process
  ask: "Where does what people really do differ from the written process?"
  why: Automating the official version breaks the real one.
  say: "In practice, {}"
  type: Assumption
- id: existing-tools
  domain: business
  theme: process
  ask: "Which spreadsheets or systems hold this information today?"
  why: Each one has to be fed, moved or retired.
  say: "Today the information is held in {}"
  type: Assumption
- id: existing-coverage
  domain: content
  weight: 0.05
  ask: "What is the best existing piece on this subject, and what does it lack?"
  why: The gap is your contribution.
  say: "The best existing piece is {}"
  type: Assumption
- id: risk-history
  after: risk
  weight: -0.08
  ask: 'You said "{said}". What is in place today to catch or limit that?'
  why: A risk with no defence is work that has not been planned.
  say: 'The defence against "{said}" is {}'
  offer: [Nothing]
- id: goes-stale
  theme: writing
  weight: -0.2
  unless: study
  ask: "Which existing pages does {effort} replace or repeat, and who keeps it up to date?"
  why: Two texts on one subject soon disagree.
  say: "For existing pages and upkeep: {}"
