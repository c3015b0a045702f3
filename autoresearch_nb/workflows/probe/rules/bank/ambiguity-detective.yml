- id: attempt-count
  theme: retry
  weight: 0.09
  shows: attempts
  ask: "How many attempts does {a_thing|a call} get at most, and over how long in all?"
  why: Until it has numbers, "retry" fits both a blink and a day.
  say: "The limit on attempts for {a_thing|a call} is {}"
  numbers: {count: "{a_thing|a call} gets at most {} attempts", time: "All attempts at {a_thing|a call} fall within {}"}
  type: Constraint
  offer: ["3, within 30 seconds", "5, within 10 minutes"]
  covers: \d+ (attempts|retries|tries)|(retried|attempted|tried) .*\d+ times
- id: wait-between
  theme: retry
  weight: -0.02
  shows: delay
  ask: "How long is the wait before the second attempt, and how does it grow after that?"
  why: Backoff can mean fixed, linear or doubling waits, with or without a ceiling.
  say: "The wait between attempts is {}"
  numbers: {time: "The first wait between attempts is {}"}
  offer: ["1 second, doubling each time, with random jitter", A fixed 5 seconds]
  covers: \b(wait|delay|backoff)\b.*\d|doubl|exponential
- id: attempt-timeout
  theme: retry
  weight: -0.16
  shows: timeout
  ask: "How long may a single attempt take before it counts as failed?"
  why: An attempt that hangs for ever is never retried.
  say: "The timeout of a single attempt is {}"
  numbers: {time: "A single attempt times out after {}"}
  type: Constraint
  offer: [5 seconds, 30 seconds]
  covers: time[sd]? ?out\b[^,]*\d
- id: new-word
  needs: absent
  weight: -0.15
  ask: 'The word "{name}" is nowhere in the project. What exactly does it mean here?'
  why: A word that the code does not have is one that each reader will define differently.
  say: '"{name}" means {}'
- id: staleness
  theme: cache
  weight: 0.05
  shows: lifetime
  ask: "How old may a cached answer be before it is wrong?"
  why: This one number decides the design of a cache.
  say: "The oldest that a cached answer may be is {}"
  numbers: {time: "A cached answer expires after {}"}
  type: Constraint
  offer: [60 seconds, 1 hour]
  covers: (ttl|expire|stale).*\d
- id: credential-lifetime
  theme: auth
  shows: lifetime
  unless: keys
  ask: "For how long does the {credential|link, token or session} stay valid?"
  why: Its lifetime is the window that a thief has.
  say: "The lifetime of the {credential|link, token or session} is {}"
  numbers: {time: "The {credential|link, token or session} expires after {}"}
  type: Constraint
  offer: [15 minutes, 24 hours]
  covers: (expire|valid).*\d
- id: upload-size
  theme: upload
  shows: size
  ask: "How large may one upload be?"
  why: Above a few megabytes, uploads need a different design.
  say: "The limit on one upload is {}"
  numbers: {size: "Uploads are limited to {}"}
  type: Constraint
  offer: [10 MB, 1 GB]
  covers: \d ?[kmg]b
- id: paid-moment
  theme: payment
  ask: 'At which moment does something count as "paid": authorised, captured or settled?'
  why: They can be days apart, and each can still fail.
  say: "Something counts as paid once it is {}"
  offer: [Authorised, Captured, Settled]
- id: best-match
  theme: search
  ask: "What makes one search result better than another?"
  why: Relevance means something else to everyone.
  say: "Search results are ranked by {}"
- id: same-as-before
  theme: migration
  ask: 'What does "the same as before" cover: results, error messages, order, timing?'
  why: Equivalence has to be defined before it can be tested.
  say: "What must be the same as before is {}"
  type: Constraint
- id: delivery-promise
  theme: [queue, notify]
  weight: -0.08
  ask: "Which promise holds for {a_thing|a message}: at most once, at least once, or exactly once?"
  why: They differ in whether a crash loses something or repeats it.
  say: "Each {thing|message} is handled {}"
  offer: [At least once, At most once]
  covers: (least|most|exactly) once
- id: speed-target
  theme: speed
  weight: 0.05
  ask: "Which operation has to get faster, from what time to what time?"
  why: Without a target, tuning never ends.
  say: "The speed target is {}"
  numbers: {time: "The operation finishes within {}"}
  type: Constraint
- id: model-error
  theme: ml
  ask: "Which mistake by the model costs more, a false alarm or a miss, and by how much?"
  why: Accuracy treats them as equal, and they seldom are.
  say: "The costlier mistake is {}"
- id: same-record
  theme: data
  ask: "Which fields make two {things|records} the same one?"
  why: Duplicates cannot be handled until identity is defined.
  say: "Two {things|records} are the same if they share {}"
- id: limit-unit
  theme: throttle
  weight: 0.05
  shows: rate
  ask: "How many requests are allowed in what time, and counted for whom: a user, a key or an address?"
  why: The same number is generous for a user and hostile to an office.
  say: "The rate limit is {}"
  type: Constraint
  offer: [100 requests per minute for each API key]
- id: deleted-means
  theme: privacy
  ask: 'What does "deleted" include: backups, logs, analytics, copies held by vendors?'
  why: Data that is only hidden is still held.
  say: "Deletion reaches {}"
- id: one-example
  weight: 0.12
  unless: [ml, choice, speed, writing]
  ask: "What is one concrete example of {work} going right, from what goes in to what comes out?"
  why: One example settles what a page of description leaves open.
  say: "An example of the intended behaviour: {}"
- id: contested-word
  ask: "Which word in the topic would two of your colleagues define differently, and what is your definition?"
  why: People agree on a word and build different things.
  say: "A definition that holds here is {}"
- id: who-exactly
  weight: 0.05
  unless: reader
  ask: "Who is meant to gain from {work}? Name a role, not \"users\"."
  why: Different people want opposite things from one feature.
  say: "This work is for {}"
  type: Assumption
- id: failure-visible
  domain: software
  unless: ml
  ask: "When {effort} goes wrong, what is logged or reported, and to whom?"
  why: '"Handle errors" can mean anything from ignoring them to waking someone.'
  say: "When this work goes wrong, {}"
  covers: \blog(s|ged)?\b
- id: simple-means
  domain: product
  weight: 0.05
  ask: "How many steps or seconds may the main task take someone who has never seen it?"
  why: It turns "easy to use" into something that can be watched.
  say: "The effort allowed for the main task is {}"
  numbers: {count: "The main task takes a newcomer at most {} steps", time: "The main task takes a newcomer at most {}"}
  type: Constraint
- id: sensitive-fields
  domain: security
  ask: "Which fields count as sensitive in {effort}?"
  why: Nothing can be protected until it is listed.
  say: "The sensitive fields are {}"
  type: Constraint
- id: approved-means
  domain: business
  ask: "Who has the last word in {effort}, and where is their decision recorded?"
  why: '"Approved" can be a nod or a signature.'
  say: "The last word lies with {}"
- id: reader
  domain: content
  weight: 0.15
  ask: "What does the reader of {effort} already know, and what should they be able to do afterwards?"
  why: An audience is defined by its starting point and its goal.
  say: "The intended reader is {}"
  type: Assumption
- id: length-format
  domain: content
  ask: "How long is the finished piece, and in what form?"
  why: A memo and a book can have the same title.
  say: "The finished piece is {}"
  type: Constraint
- id: measured-where
  after: duration
  weight: -0.08
  ask: 'You said "{said}". From which moment to which is that time counted?'
  why: Two people can measure the same limit and disagree on whether it was met.
  say: 'The time in "{said}" is counted {}'
- id: vague-topic
  needs: vague
  weight: 0.1
  ask: 'The topic says "{name}". What exactly has to change, and how would someone see that it has?'
  why: Every later question depends on what this means.
  say: 'In the topic, "{name}" means: {}'
- id: old-key-lifetime
  theme: keys
  shows: lifetime
  ask: "For how long is the old key still accepted after the change?"
  why: Too short locks people out, and too long keeps a stolen key alive.
  say: "The time for which the old key is accepted is {}"
  numbers: {time: "The old key is accepted for {} after the change"}
  type: Constraint
- id: price-unit
  theme: pricing
  ask: "What is the price, and what is it counted in: seats, use or a flat fee, by the month or by the year?"
  why: The unit decides who pays more as they grow.
  say: "The price is {}"
  covers: "[$€£] ?\\d+ ?(/|per|a )"
