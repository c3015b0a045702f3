- id: relatives
  needs: relatives
  weight: 0.08
  ask: "{fact} Which of them should change, and which must stay as they are?"
  why: A change to shared code reaches everything that inherits it.
  say: "Among the classes built on `{owner}`, the change covers {}"
  type: Constraint
  offer: [All of them]
- id: callers
  needs: callers
  ask: "{fact} What may those callers notice after the change, and what must they not?"
  why: Callers inherit every new delay, error and default.
  say: "What callers of `{owner}` may notice is {}"
  type: Constraint
  offer: [Existing callers see no change unless they opt in]
- id: routes
  needs: route
  weight: -0.1
  ask: "{fact} Which parts of its request and response are allowed to change?"
  why: Clients that you cannot see depend on a published route.
  say: "The parts of `{name}` that may change are {}"
  type: Constraint
  offer: [Only new optional fields]
- id: left-out
  weight: 0.25
  ask: "What might someone expect from {work} that you are leaving out on purpose?"
  why: What is not ruled out now will be assumed in.
  say: "This work leaves out {}"
  type: Out-of-scope
  covers: out of scope|leaves out
- id: must-not-change
  weight: 0.15
  unless: writing
  ask: "What must work exactly as it does today once {effort} is done?"
  why: This becomes the guard that every change has to pass.
  say: "These must keep working as they do today: {}"
  type: Constraint
  covers: unchanged|backward|no change
- id: smallest-version
  weight: 0.05
  ask: "What is the smallest version of {effort} that you would still release?"
  why: It separates the need from the wish list.
  say: "The smallest version worth releasing is {}"
- id: first-cut
  ask: "If time runs out, which part of {effort} goes first?"
  why: Deciding under pressure picks the wrong part.
  say: "The first part to drop if time runs out is {}"
  type: Out-of-scope
- id: default-on
  theme: retry
  weight: -0.04
  ask: "Who gets retries without asking for them, and who has to opt in?"
  why: A new default changes the behaviour of every existing caller.
  say: "Retries apply to {}"
  type: Constraint
  offer: [Retries are off by default, Retries are on by default]
  covers: by default|opt[- ](in|out)
- id: never-cached
  theme: cache
  ask: "Which data must never be cached?"
  why: A shared cache can hand one person's data to another.
  say: "The data that is never cached is {}"
  type: Constraint
  offer: [Anything specific to one user, Error responses]
- id: account-kinds
  theme: auth
  unless: keys
  ask: "Which kinds of account does {effort} cover: ordinary users, admins, service accounts, single sign-on?"
  why: The forgotten kind of account becomes the back door.
  say: "The accounts covered are {}"
- id: file-types
  theme: upload
  ask: "Which file types are accepted?"
  why: Each type brings its own parser and its own risks.
  say: "The accepted file types are {}"
  type: Constraint
- id: currencies
  theme: payment
  ask: "Which currencies, countries and ways of paying are in the first release?"
  why: Each one brings its own tax and rounding rules.
  say: "The first release covers {}"
- id: searched-fields
  theme: search
  ask: "Which records and fields can be searched, and which must never show up?"
  why: An index copies data out from behind its permissions.
  say: "Search covers {}"
- id: old-and-new
  theme: migration
  ask: "For how long must the old and the new version work side by side?"
  why: Running both is often most of the work.
  say: "The time for which old and new run side by side is {}"
  numbers: {time: "The old and the new version run side by side for {}"}
  type: Constraint
- id: channels
  theme: notify
  weight: -0.2
  ask: "Which events and which channels does {effort} cover?"
  why: Each event and channel multiplies the cases to test.
  say: "The events and channels covered are {}"
- id: api-clients
  theme: api
  ask: "Which clients will use this interface, and which of them can you not update yourself?"
  why: A client that you cannot update fixes the contract for good.
  say: "The clients of this interface are {}"
  type: Assumption
- id: fixed-parts
  theme: [ml, speed]
  ask: "What may be changed to get a better result, and what is off limits?"
  why: A number is easy to improve by changing how it is measured.
  say: "What may be changed to get a better result: {}"
  type: Constraint
  offer: [The evaluation code and its data must not change]
- id: backfill
  theme: [data, privacy]
  ask: "How far back into existing data does {effort} reach?"
  why: Old records rarely follow today's rules.
  say: "The existing data that is covered is {}"
  offer: [Only records created from now on, All of it]
- id: devices
  theme: screen
  ask: "Which devices, browsers and languages must be covered at release?"
  why: Each one that is left unsaid is either extra work or an unhappy user.
  say: "The release must cover {}"
- id: configurable
  domain: software
  unless: ml
  ask: "Which parts of {effort} can a user configure, and which are fixed?"
  why: Every setting is a promise to keep supporting it.
  say: "What a user can configure is {}"
  covers: configur
- id: not-for
  domain: product
  ask: "Which group of users is {effort} not meant for?"
  why: A feature for everyone fits no one.
  say: "This work is not meant for {}"
  type: Out-of-scope
- id: accepted-threats
  domain: security
  ask: "Which threats are you choosing not to defend against?"
  why: An accepted threat should be a decision and not a surprise.
  say: "This work does not defend against {}"
  type: Out-of-scope
- id: process-ends
  domain: business
  weight: 0.1
  theme: process
  ask: "With which event does the process begin, and with which does it end?"
  why: Without both ends, neighbouring processes get pulled in.
  say: "The process runs {}"
  type: Constraint
- id: stays-manual
  domain: business
  theme: process
  ask: "Which steps stay with a person?"
  why: The last tenth of automation costs as much as the rest.
  say: "The steps that stay with a person are {}"
  type: Out-of-scope
- id: period-covered
  domain: content
  theme: study
  ask: "Which period, region or field does {effort} cover?"
  why: An unbounded subject is never finished.
  say: "The work covers {}"
  type: Constraint
- id: stale-places
  after: change
  weight: 0.2
  ask: 'You said "{said}", where today {fact}. The old figure also stands in {value}. Which of those places belong to this work?'
  why: Tests and help text that keep the old figure will fail or mislead.
  say: "The places to update along with `{name}` are {}"
  offer: [All of them]
- id: excluded-meets
  after: excluded
  weight: -0.05
  unless: [ml, writing]
  ask: 'You said "{said}". What should someone who needs that do in the meantime?'
  why: Leaving something out does not stop people from running into it.
  say: 'For those who need what is left out ("{said}"), {}'
  offer: [Nothing changes]
- id: key-users
  theme: keys
  ask: "What else is signed or encrypted with the same key: cookies, links, tokens, stored data?"
  why: Everything that shares the key breaks with it.
  say: "The same key also protects {}"
  type: Assumption
- id: paid-versus-free
  theme: pricing
  ask: "What does a paying customer get that the others do not?"
  why: The line between the plans is the product.
  say: "Paying customers get {}"
- id: other-options
  theme: choice
  ask: "Which other options are on the table besides {work}, and which are ruled out?"
  why: A choice of one option is no choice.
  say: "The other options are {}"
  type: Assumption
