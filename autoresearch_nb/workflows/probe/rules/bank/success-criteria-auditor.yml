- id: metric
  weight: 0.5
  fills: metric
  ask: "Which single number would show that {work} has succeeded?"
  why: A loop can only improve what a command can measure.
  say: "Success is measured by {}"
  offer: [There is no single number]
- id: verify
  needs: metric
  weight: 0.1
  fills: verify
  ask: "Which command prints that number? Put it in backticks."
  why: The command is what makes the number mechanical. It is recorded here, and not run.
  say: "The number is printed by {}"
  offer: [There is no command yet]
- id: direction
  needs: metric
  weight: 0.05
  fills: direction
  ask: "Which way is better for that number: higher or lower?"
  why: A loop must never guess this.
  say: "For the measure of success, {}"
  offer: [Lower is better, Higher is better]
- id: guard
  domain: software
  weight: 0.15
  fills: guard
  ask: "Which command must still pass after every change? Put it in backticks."
  why: It stops a gain in one number from breaking something else.
  say: "The command that must still pass is {}"
  type: Constraint
- id: baseline
  needs: metric
  weight: -0.05
  ask: "What is that number today, and what must it reach?"
  why: Without a baseline, no gain can be shown.
  say: "The baseline and target are {}"
- id: acceptance
  weight: 0.15
  ask: "What would you try with your own hands before accepting {work}, and what must you see?"
  why: The acceptance test is the requirement in its least ambiguous form.
  say: "The acceptance test is {}"
- id: gaming
  needs: metric
  weight: -0.15
  ask: "How could that number improve while things really get worse?"
  why: An optimiser finds that way first.
  say: "The measure could be gamed by {}"
  type: Risk
- id: stop-rule
  ask: "Which result would make you abandon {work}?"
  why: A stopping rule is only honest if it is set beforehand.
  say: "The work is abandoned on {}"
  type: Constraint
- id: sign-off
  ask: "Who declares {effort} done, and on what evidence?"
  why: Work that nobody can close stays open.
  say: "The work is signed off by {}"
- id: recovered-share
  theme: retry
  weight: -0.1
  ask: "What share of {things|calls} may still be lost after all attempts?"
  why: It shows whether the retries are worth their cost.
  say: "The loss allowed after all attempts is {}"
  numbers: {share: "At most {} of {things|calls} are lost after all attempts"}
  type: Constraint
- id: hit-target
  theme: cache
  ask: "Which hit rate makes the cache worth having?"
  why: Below it, the cache is only a source of bugs.
  say: "The hit rate to reach is {}"
  numbers: {share: "The cache's hit rate is at least {}"}
- id: percentile
  theme: speed
  ask: "At which percentile, under which load and on which machine is the time measured?"
  why: A mean on a laptop and a p99 in production are different numbers.
  say: "The time is measured at {}"
- id: held-out
  theme: ml
  weight: 0.05
  ask: "Which data is held out for the final score, and who may look at it?"
  why: Data that guided a choice can no longer judge it.
  say: "The held-out data is {}"
  type: Constraint
- id: noise
  theme: [ml, speed]
  weight: -0.1
  ask: "By how much does the number vary between two runs of the same code?"
  why: A gain smaller than that is luck.
  say: "The variation between runs is {}"
  type: Assumption
- id: reconciled
  theme: [data, migration, payment]
  ask: "Which counts or totals must match between the two sides to prove that nothing was lost?"
  why: A job that ends without errors can still have dropped rows.
  say: "The totals that must match are {}"
- id: judged-queries
  theme: search
  ask: "Which example searches must return which results?"
  why: A fixed list turns relevance into a test.
  say: "The searches that must succeed are {}"
- id: arrival-time
  theme: [notify, queue]
  weight: -0.1
  ask: "Within what time must 99 in 100 {things|messages} get through?"
  why: Late enough is the same as lost.
  say: "The time within which 99 in 100 get through is {}"
  type: Constraint
- id: production-signal
  domain: software
  ask: "Which graph or alert would show within a day that {work} has gone wrong in production?"
  why: Tests end at release, and failures do not.
  say: "Trouble in production shows in {}"
- id: adoption
  domain: product
  weight: 0.05
  ask: "What share of {actors|users} must complete the task, and by when after release?"
  why: Released and used are different things.
  say: "The adoption target is {}"
- id: counter-metric
  domain: product
  ask: "Which other number must not get worse?"
  why: A gain in one place is often a loss moved elsewhere.
  say: "What must not get worse is {}"
  type: Constraint
- id: attack-test
  domain: security
  ask: "Which attack must be shown to fail before release?"
  why: Security is shown by a failed attack, not by a working login.
  say: "The attack that must be shown to fail is {}"
- id: payback
  domain: business
  weight: 0.05
  ask: "Within how many months must {work} have paid for itself?"
  why: It turns a benefit into something that can be checked.
  say: "The payback time is {}"
  numbers: {count: "The work pays for itself within {} months", time: "The work pays for itself within {}"}
  type: Constraint
- id: cycle-time
  domain: business
  theme: process
  ask: "How long does one case take from start to end today, and how long should it take?"
  why: Elapsed time is what the people waiting notice.
  say: "The time for one case is {}"
- id: reader-test
  domain: content
  weight: 0.05
  ask: "Which question must a reader be able to answer afterwards?"
  why: It tests the piece by its effect.
  say: "A reader must be able to answer {}"
- id: fact-check
  domain: content
  ask: "How is each claim checked before publication, and by whom?"
  why: Accuracy needs a procedure.
  say: "Claims are checked by {}"
- id: prove-limit
  after: limit
  weight: -0.03
  ask: 'You said "{said}". Which test would fail if that stopped being true?'
  why: A limit that nothing checks will drift.
  say: 'The test for "{said}" is {}'
