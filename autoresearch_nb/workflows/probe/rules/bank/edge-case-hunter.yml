- id: which-failures
  theme: retry
  weight: 0.08
  shows: failures
  ask: "Which failures deserve another attempt, and which never do?"
  why: Retrying a permanent failure wastes time, and giving up on a passing one loses work.
  say: "The failures that deserve another attempt are {}"
  offer: ["Connection errors, timeouts, 429 and 5xx", Other 4xx responses are never retried]
  covers: \b(5xx|4xx|429|50[234]|timeouts|connection errors?)\b.*\bretr|\bretr.*\b(5xx|4xx|429|50[234])
- id: last-attempt
  theme: retry
  weight: -0.05
  ask: "What should happen when the last attempt at {a_thing|a call} fails too?"
  why: Giving up is a behaviour as well, and it is usually left to chance.
  say: "When the last attempt fails, {}"
  offer: [The last error is raised to the caller, The failure is stored so that it can be replayed]
  covers: last attempt|give[s]? up|dead.letter
- id: retry-after
  theme: retry
  weight: -0.2
  ask: "What should happen when the other side asks for a longer wait than you allow, as with `Retry-After`?"
  why: Ignoring it can get you blocked, and obeying it blindly can hang a caller for hours.
  say: "When the other side asks for a longer wait than is allowed, {}"
  offer: [The call fails at once, The wait is cut to the maximum]
  covers: retry-after
- id: caught-failures
  needs: failures
  weight: -0.2
  ask: "{fact} What should someone see for each of these after the change?"
  why: Error types are part of the contract, even where nobody wrote them down.
  say: "When `{owner}` fails, {}"
  offer: [Callers get the same errors as today]
- id: field-limit
  needs: field
  weight: -0.12
  ask: "{fact} What should happen to a value that breaks this rule?"
  why: Existing data rules apply to new paths as well.
  say: "When a value breaks the rule for `{name}`, {}"
  offer: [It is rejected with a message that names the rule]
- id: stale-entry
  theme: cache
  ask: "What should happen to a cached entry when its source changes?"
  why: Invalidation is where caches go wrong.
  say: "When the source of a cached entry changes, {}"
  offer: [The entry is dropped at once, The entry is served until it expires]
  covers: invalidat|stale
- id: cache-down
  theme: cache
  weight: -0.1
  ask: "What should happen when the cache is empty or unreachable and every request misses at once?"
  why: A system sized for a warm cache falls over on a cold one.
  say: "When the cache is empty or unreachable, {}"
- id: credential-reuse
  theme: auth
  unless: keys
  ask: "What should happen when someone presents an expired or already used {credential|link or token}?"
  why: Expiry and replay are the usual ways in.
  say: "When an expired or used {credential|link or token} is presented, {}"
  offer: [It is refused with the same message as an unknown one]
- id: other-sessions
  theme: auth
  weight: -0.08
  unless: keys
  ask: "What happens to a person's open sessions when their credentials or rights change?"
  why: A stolen session outlives the password unless something ends it.
  say: "When a person's credentials or rights change while they have open sessions, {}"
  offer: [All their other sessions end at once, Open sessions run until they expire]
- id: broken-upload
  theme: upload
  ask: "What should happen to an upload that breaks off halfway, or is not the type that its name claims?"
  why: Partial and disguised files are routine.
  say: "When an upload is incomplete or of the wrong type, {}"
  offer: [It is rejected and nothing is stored]
- id: double-charge
  theme: payment
  ask: "What should happen when the payment provider takes the money and its confirmation never arrives?"
  why: This is how customers get charged twice.
  say: "When a payment's confirmation never arrives, {}"
- id: no-results
  theme: search
  ask: "What should someone see when a search finds nothing, or has a typo?"
  why: Failed searches are where people leave.
  say: "When a search finds nothing, {}"
- id: half-migrated
  theme: migration
  ask: "What should happen if the changeover fails with half of it done?"
  why: The state in between is the one that nobody tests.
  say: "If the changeover fails halfway, {}"
  offer: [Everything is rolled back, It is resumed from where it stopped]
- id: out-of-order
  theme: [queue, notify]
  weight: -0.1
  ask: "What should happen when two {things|messages} arrive in the wrong order?"
  why: Delays and retries reorder things.
  say: "When two {things|messages} arrive in the wrong order, {}"
  offer: [The receiver sorts them by a sequence number, The order does not matter]
- id: bad-row
  theme: data
  ask: "What should happen to the other records when one in a batch is malformed?"
  why: One bad row either stops everything or vanishes silently, unless someone decides.
  say: "When one record in a batch is malformed, {}"
  offer: [The whole batch is rejected, The record is skipped and reported]
- id: unsure-model
  theme: ml
  ask: "What should happen when the model meets an input unlike any that it has seen?"
  why: A model answers confidently whether or not it knows.
  say: "When the model meets an unfamiliar input, {}"
  offer: [A person decides, A fixed default is used]
- id: over-quota
  theme: throttle
  ask: "What should a caller get back on the first request over the limit?"
  why: The refusal is the part of a limit that people see.
  say: "When a caller goes over the limit, {}"
  offer: [The response is 429 with a Retry-After header, The request waits for its turn]
- id: empty-input
  domain: software
  weight: -0.08
  unless: ml
  ask: "For {effort}, what should happen when the input is empty or missing?"
  why: The empty case is the first one that real use hits.
  say: "When the input is empty or missing, {}"
  offer: [It is rejected with an error that names the field, Nothing happens and no error is raised]
- id: concurrent
  domain: software
  theme: [data, queue, payment, api, upload]
  ask: "What should happen when two callers work on the same {thing|record} at the same moment?"
  why: Races do not show in a test that does one thing at a time.
  say: "When two callers work on the same {thing|record} at once, {}"
  offer: [They share no state, The second waits for the first, The second gets a conflict error]
- id: largest-case
  weight: 0.05
  unless: writing
  ask: "What is the largest case that {effort} must cope with? Give a number, and what it counts."
  why: A design for ten is a different design from one for ten million.
  say: "The largest case to cope with is {}"
- id: abandoned-flow
  domain: product
  ask: "What should {actors|people} find when they leave halfway through and come back the next day?"
  why: Real use is interrupted.
  say: "When someone returns after leaving halfway, {}"
  offer: [Their progress is still there, They start again]
- id: first-use
  domain: product
  ask: "What does a brand-new user with no data see first?"
  why: Everyone starts in the empty state.
  say: "When a user has no data yet, {}"
- id: check-unavailable
  domain: security
  ask: "What should happen when the service that checks identity or rights is down?"
  why: Failing open is a breach, and failing closed is an outage.
  say: "When the identity check is unavailable, {}"
  offer: [Access is refused, Existing sessions go on and new ones are refused]
- id: approver-away
  domain: business
  weight: 0.05
  theme: process
  ask: "What should happen when the person who has to act is away, or is the one who made the request?"
  why: Processes stall on the cases that the diagram leaves out.
  say: "When the responsible person is away or made the request, {}"
  offer: [It goes to their manager]
- id: sources-disagree
  domain: content
  theme: study
  ask: "What should happen when two good sources disagree?"
  why: Without a rule, the convenient source wins.
  say: "When two good sources disagree, {}"
  offer: [Both are reported side by side]
- id: past-the-limit
  after: limit
  ask: 'You said "{said}". What should happen to the first case that goes past {amount}?'
  why: A limit is only half a rule until the refusal is defined.
  say: 'When a case goes past the limit in "{said}", {}'
- id: restart
  after: duration
  weight: 0.2
  ask: 'You said "{said}". What should happen if the process restarts during that time?'
  why: Whatever waits in memory is lost in a restart.
  say: 'If the process restarts during the {amount}, {}'
  offer: [What was pending is lost, What was pending is stored and goes on]
- id: mixed-keys
  theme: keys
  ask: "While the change rolls out, some servers have the new key and some do not. What happens to something that one signs and another reads?"
  why: A key changes on one machine at a time.
  say: "While servers hold different keys, {}"
  offer: [Every server accepts the new key before any server uses it]
- id: outgrown-plan
  theme: pricing
  ask: "What should happen to a customer who outgrows the plan, or stops paying, in the middle of a period?"
  why: These are the moments at which customers leave or complain.
  say: "When a customer outgrows the plan or stops paying, {}"
  offer: [They keep what they have until the period ends]
- id: reader-off-path
  theme: writing
  unless: study
  ask: "Which reader does not fit the main path of {effort}, and where are they sent?"
  why: The reader with the odd case is the one who needs the text most.
  say: "For a reader off the main path: {}"
