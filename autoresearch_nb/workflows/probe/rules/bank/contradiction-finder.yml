- id: wait-versus-speed
  pair: ['\b(attempts?|retr(y|ies|ied)|backoff|wait)\b.*\b(minutes?|min|hours?|seconds)\b', '\b(fast|slow|latency|block|blocks|blocking|synchronous|immediately|responsive|\d+ ?ms)\b']
  weight: 0.15
  ask: 'You said "{said}", and also "{said2}". Where does the waiting happen, so that both hold?'
  why: Whoever waits between attempts is not doing anything else.
  say: "The waiting between attempts happens {}"
  offer: [In a background thread, In a separate process that reads a table]
- id: durable-versus-bare
  pair: ['\b(surviv|persist|durab|never (be )?lost|not (be )?lost|stored|replay)', '\bno (new )?(dependenc|infrastructure|database|queue|broker|redis|celery)']
  weight: 0.12
  ask: 'You said "{said}", and also "{said2}". Where is that state kept?'
  why: What must outlive a process needs somewhere to live.
  say: "The state is kept in {}"
  type: Constraint
- id: keep-versus-erase
  pair: ['\b(audit|kept|retain|history|backups?)\b', '\b(delet|eras|forgotten|purg)']
  weight: 0.1
  ask: 'You said "{said}", and also "{said2}". Which one wins for a record that falls under both?'
  why: A duty to keep and a duty to erase meet in the same row.
  say: "When a record must be both kept and erased, {}"
- id: fresh-versus-cached
  pair: ['\bcach', '\b(immediately|up.to.date|latest|at once|instantly)\b']
  weight: 0.1
  ask: 'You said "{said}", and also "{said2}". Which reads have to bypass the cache?'
  why: A cache serves the past.
  say: "The reads that bypass the cache are {}"
- id: compatible-versus-default
  pair: ['\b(backward|unchanged|no change|keep working|existing (callers|clients|users))', '\b(on by default|for everyone|all (callers|clients|users)|renam|remov)']
  weight: 0.1
  ask: 'You said "{said}", and also "{said2}". What does an existing user who changes nothing get?'
  why: A new default is a change for those who never asked for one.
  say: "When an existing user changes nothing, {}"
  type: Constraint
- id: attempts-versus-timeout
  pair: ['\ball attempts\b.*\d', '\btimes? ?out\b.*\d']
  ask: 'You said "{said}", and also "{said2}". What happens to an attempt that is still running when the total time is up?'
  why: Timeouts and waits can add up to more than the total allows.
  say: "When the total time is up during an attempt, {}"
  offer: [The attempt is cut off, The attempt finishes and no other starts]
- id: log-versus-privacy
  pair: ['\b(logs?(?! in| out)|logged(?! in| out)|analytics|track\w*)\b', '\b(personal|sensitive|secrets?|pii|passwords?|tokens?)\b']
  ask: 'You said "{said}", and also "{said2}". What must be kept out of the logs?'
  why: Logs are copied further and kept longer than the data that they describe.
  say: "The logs never hold {}"
  type: Constraint
- id: decision-record
  needs: decision
  weight: 0.05
  ask: "{fact} Which part of that decision has to give way to {work}?"
  why: A recorded decision holds until somebody overturns it on purpose.
  say: 'The part of the decision "{value}" that gives way is {}'
  type: Constraint
  offer: [None]
- id: caller-waits
  theme: retry
  weight: -0.06
  shows: callers
  ask: "More attempts make success likelier and the answer later. How long may a caller be kept waiting?"
  why: Reliability is bought with somebody's time.
  say: "The longest that a caller may be kept waiting is {}"
  numbers: {time: "A caller is blocked for at most {}"}
  type: Constraint
  offer: [30 seconds, Callers are never blocked between attempts]
- id: own-write
  theme: cache
  weight: -0.05
  ask: "A cache serves old data, and people expect to see what they just saved. What does someone see right after their own change?"
  why: Speed and freshness pull against each other.
  say: "After someone's own change, {}"
  offer: [They see the new value at once]
- id: helpful-versus-secret
  theme: auth
  unless: keys
  ask: "A helpful error tells an attacker which accounts exist. What does someone see for an unknown account?"
  why: Clarity and secrecy cannot both be complete.
  say: "When the account is unknown, {}"
  offer: [The response is the same as for a known account]
- id: fixed-versus-corrected
  theme: payment
  ask: "Financial records must not change, and mistakes must be corrected. How is a wrong charge put right?"
  why: Editing and auditing pull against each other.
  say: "A wrong charge is put right by {}"
  offer: [A new entry that reverses it]
- id: cleanup-versus-sameness
  theme: migration
  ask: "The new version should behave the same, and be better. What happens to a known bug in the old one?"
  why: Fixing and preserving cannot both be the rule.
  say: "When the old version has a known bug, {}"
  offer: [The bug is kept and fixed separately, The bug is fixed and listed in the release notes]
- id: order-versus-parallel
  theme: queue
  weight: -0.05
  ask: "Working in parallel gives up order. Which jobs must still run one after another?"
  why: Throughput and ordering pull against each other.
  say: "The jobs that run in order are {}"
  type: Constraint
- id: quality-versus-cost
  theme: ml
  ask: "How much slower or dearer may the model get for one more point of quality?"
  why: Almost any score can be bought with size.
  say: "The price allowed for a point of quality is {}"
  type: Constraint
- id: speed-price
  theme: speed
  ask: "What may get worse in exchange for speed: memory, accuracy, freshness or readability?"
  why: Speed is paid for with something.
  say: "What may get worse in exchange for speed is {}"
  type: Constraint
- id: burst-versus-limit
  theme: throttle
  ask: "Your best customers send the most. Who is exempt from the limit, or gets a higher one?"
  why: A limit that stops abuse also stops heavy honest use.
  say: "A higher limit applies to {}"
- id: evolve-versus-stable
  theme: api
  weight: -0.08
  ask: "The interface has to grow, and old clients have to keep working. How is a breaking change released?"
  why: Without a rule, the first breaking change is an incident.
  say: "A breaking change is released through {}"
  offer: [A new version beside the old one]
- id: what-gives
  weight: 0.05
  ask: "When the date, the scope and the quality of {effort} collide, which one gives way?"
  why: If all three are fixed, the choice is made late and by accident.
  say: "What gives way under pressure is {}"
  type: Constraint
  offer: [The date, The scope]
- id: who-disagrees
  ask: "Who wants something different from {work} than you do, and what is it?"
  why: A disagreement that is not on paper turns up in review.
  say: "A competing wish is {}"
  type: Risk
- id: wrong-versus-nothing
  domain: software
  theme: [retry, queue, payment, notify, data]
  ask: "In {effort}, which is worse: doing something twice or not doing it at all?"
  why: After a crash you can rule out only one of them.
  say: "The worse outcome is {}"
  type: Constraint
  offer: [Doing it twice, Not doing it at all]
- id: novice-versus-expert
  domain: product
  ask: "Newcomers want guidance and regulars want it out of the way. Whom does {effort} favour?"
  why: One screen cannot be best for both.
  say: "The design favours {}"
  offer: [Newcomers, Regular users]
- id: friction
  domain: security
  unless: keys
  ask: "Which extra step are you willing to put every honest user through in order to stop an attacker?"
  why: Security and convenience are traded against each other.
  say: "The extra step for honest users is {}"
- id: control-versus-pace
  domain: business
  theme: process
  ask: "Checks slow a process down. Which cases may skip them, and up to what amount?"
  why: Control and speed cannot both be total.
  say: "The cases that skip the checks are {}"
- id: depth-versus-reach
  domain: content
  ask: "When being exact and being readable collide in {effort}, which wins?"
  why: Experts and newcomers ask for opposite edits.
  say: "When exactness and readability collide, {}"
  type: Constraint
- id: requirement-cost
  after: requirement
  weight: -0.1
  ask: 'You said "{said}". What gets worse than it is today because of that?'
  why: Every gain displaces something.
  say: 'The price of "{said}" is {}'
  type: Risk
  offer: [Nothing]
- id: revoke-versus-continuity
  theme: keys
  ask: "Accepting the old key keeps things working, for a thief too. How is a key withdrawn at once when it has to be?"
  why: A smooth change and a fast revocation pull against each other.
  say: "A key is withdrawn at once by {}"
- id: free-versus-paid
  theme: pricing
  ask: "What people get for free is a reason not to pay. What happens to those who use the paid parts for free today?"
  why: Taking something away costs goodwill, and leaving it costs revenue.
  say: "For those who use the paid parts for free today, {}"
  offer: [They keep them, They keep them for 6 months]
