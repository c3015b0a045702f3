- id: existing-gap
  needs: exists
  weight: 0.1
  ask: "Part of this exists already. {fact} In which real case does today's behaviour fall short?"
  why: If what exists covers the need, the cheapest change is none.
  say: "Today's behaviour falls short in this case: {}"
  type: Assumption
- id: documented-promise
  needs: note
  weight: -0.1
  ask: "{fact} Who relies on that today, and what do they lose if it stops being true?"
  why: A written rule is a promise that somebody may have built on.
  say: 'What depends on "{value}" is {}'
  type: Risk
- id: evidence
  weight: 0.15
  unless: [existing-gap, reader-stuck, willing-to-pay]
  ask: "Which incident, measurement or request shows that {work} is needed?"
  why: Work without a triggering fact tends to solve a problem that nobody has.
  say: "The need shows in this: {}"
  type: Assumption
  covers: \b(incident|outage|complain|(we|were|was|got) lost|last (week|month|quarter|year))
- id: do-nothing
  ask: "What goes wrong, and for whom, if {work} is put off for six months?"
  why: The cost of doing nothing caps what the work may cost.
  say: "If the work is put off, {}"
  type: Risk
- id: weakest-belief
  weight: 0.1
  ask: "Which belief behind {work} has nobody checked yet?"
  why: The unchecked belief is the one that sinks the plan.
  say: "An unchecked belief behind this work is {}"
  type: Assumption
  covers: \bassum
- id: pre-mortem
  weight: 0.12
  unless: writing
  ask: "Suppose that {work} has been undone a month after release. What is the most likely reason?"
  why: Imagining the failure brings out risks that optimism hides.
  say: "The likeliest reason for having to undo this work: {}"
  type: Risk
- id: cheaper-way
  ask: "What is the cheapest alternative to {work}, and where does it fall short?"
  why: The gap between the two is the real requirement.
  say: "The cheapest alternative is {}"
  type: Assumption
- id: safe-to-repeat
  theme: retry
  weight: 0.03
  ask: "A failure can be reported after the other side has already acted. Which {things|calls} are safe to send twice?"
  why: A retry assumes that repeating is harmless, and for a payment or an insert it is not.
  say: "The {things|calls} that are safe to send twice are {}"
  type: Assumption
  offer: [Only idempotent ones, Only those with an idempotency key, All of them]
  covers: idempoten|safe to (send|repeat|retry)|duplicates are (fine|ok|harmless)
- id: retry-storm
  theme: retry
  weight: -0.15
  ask: "When the other side fails because it is overloaded, more attempts add to its load. What keeps retries from prolonging an outage?"
  why: Retries that all fire together can keep a recovering service down.
  say: "Retries are kept from prolonging an outage by {}"
  offer: [Random jitter on every wait, A circuit breaker for each host]
  covers: jitter|circuit breaker|retry budget
- id: hit-rate
  theme: cache
  ask: "What share of lookups repeat an earlier one, and how do you know?"
  why: A cache helps only if the same thing is asked for again.
  say: "The share of lookups that repeat is {}"
  numbers: {share: "About {} of lookups repeat an earlier one"}
  type: Assumption
- id: bottleneck
  theme: speed
  ask: "Where does a profile show the time going today?"
  why: Tuning anything but the bottleneck changes nothing.
  say: "Today the time goes to {}"
  type: Assumption
  offer: [Nobody has profiled it yet]
- id: data-drift
  theme: ml
  ask: "How does the data that the model will meet differ from the data that it is trained on?"
  why: A score on familiar data says little about unfamiliar data.
  say: "Live data differs from the training data in {}"
  type: Risk
- id: old-behaviour
  theme: migration
  ask: "Which quirk of the old version are people most likely to depend on without knowing it?"
  why: A replacement is judged against what the old one did, not what it was meant to do.
  say: "A quirk that people may depend on is {}"
  type: Risk
- id: message-received
  theme: notify
  weight: -0.12
  ask: "What counts as proof that {a_thing|a message} arrived?"
  why: Sent and received are different events.
  say: "The proof that {a_thing|a message} arrived is {}"
  offer: [A 2xx response, An explicit acknowledgement from the receiver]
- id: outside-dependency
  domain: software
  ask: "Which outside service or library is {effort} trusting to behave, and what if it does not?"
  why: Somebody else's behaviour is an assumption that you cannot test once and forget.
  say: "This work trusts {}"
  type: Assumption
- id: workaround
  domain: product
  ask: "How do {actors|people} get this done today, without {work}?"
  why: The workaround is the competitor.
  say: "Today's workaround is {}"
  type: Assumption
- id: behaviour-change
  domain: product
  ask: "Which habit must {actors|people} change for {work} to pay off?"
  why: Guesses about how people behave cause most rework in products.
  say: "The habit that must change is {}"
  type: Assumption
- id: attacker
  domain: security
  weight: 0.1
  ask: "Who would gain from abusing {work}, and what access do they start with?"
  why: A defence means something only against a named attacker.
  say: "The attacker to defend against is {}"
  type: Risk
  offer: [An anonymous outsider, A signed-in user after another user's data, An employee with database access]
- id: trusted-input
  domain: security
  ask: "Which input, header or caller is trusted without being checked?"
  why: Each thing taken on trust is a way in.
  say: "What is trusted without a check is {}"
  type: Assumption
- id: loser
  domain: business
  ask: "Whose job gets harder because of {work}?"
  why: The people who lose by a change decide whether it sticks.
  say: "The people whose job gets harder are {}"
  type: Risk
- id: saving-source
  domain: business
  theme: process
  ask: "Where does the expected saving from {work} come from, in hours or money?"
  why: A benefit that cannot be traced is a hope.
  say: "The expected saving is {}"
  type: Assumption
- id: counter-evidence
  domain: content
  weight: 0.1
  theme: study
  ask: "Which finding would show that the main claim of {effort} is wrong?"
  why: A claim that nothing could refute says nothing.
  say: "The main claim would be refuted by {}"
  type: Risk
- id: source-bias
  domain: content
  theme: study
  ask: "Who or what is missing from the sources that {effort} draws on?"
  why: A gap in the sources becomes a bias in the result.
  say: "The sources leave out {}"
  type: Risk
- id: assumption-fails
  after: assumption
  ask: 'You said "{said}". What should happen if that turns out to be false?'
  why: An assumption needs a fallback, or it is a bet.
  say: 'If "{said}" turns out to be false, {}'
- id: absolute-exception
  after: absolute
  ask: 'You said "{said}". Which case, however rare, has to be an exception?'
  why: Absolute rules meet their exception in production.
  say: 'The exception to "{said}" is {}'
  offer: [None]
- id: number-origin
  after: limit
  weight: -0.05
  ask: 'You said "{said}". Which fact does the figure of {amount} rest on?'
  why: A guessed number can be traded away later, and a measured or promised one cannot.
  say: 'The figure in "{said}" rests on {}'
  type: Assumption
  offer: [A measurement, A promise to customers, A guess that can change]
- id: leaked-or-routine
  theme: keys
  ask: "Which case is this for: a routine change of key, or a key that has leaked?"
  why: An old key that is still accepted is convenient in the first case and a hole in the second.
  say: "The case to design for is {}"
  type: Assumption
  offer: [A routine change of key, A leaked key, Both cases]
- id: willing-to-pay
  theme: pricing
  ask: "Who has already said that they would pay, and how much?"
  why: Interest is free, and a price is the first real test.
  say: "The evidence that people will pay: {}"
  type: Assumption
- id: deciding-fact
  theme: choice
  weight: 0.05
  ask: "Which single finding would make you decide against {work}?"
  why: A question whose answer nothing could change has been decided already.
  say: "What would decide against it: {}"
  type: Risk
- id: reader-stuck
  theme: writing
  unless: study
  ask: "What do readers get wrong, or have to ask about, because {effort} does not exist yet?"
  why: Their questions are the table of contents.
  say: "Readers struggle today with this: {}"
  type: Assumption
