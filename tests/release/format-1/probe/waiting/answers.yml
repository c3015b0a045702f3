# Round 2 of at most 3
# Write each answer on the indented line under its id, then run `autoresearch-nb resume` on this folder. Leave
# one empty to skip it, or write n/a if it does not apply.

# Skeptic: A failure can be reported after the other side has already acted. Which webhook deliveries are safe
# to send twice?
# Why: A retry assumes that repeating is harmless, and for a payment or an insert it is not.
# For example:
# - Only idempotent ones
# - Only those with an idempotency key
# - All of them
r2q1: |-
  

# Ambiguity Detective: Which promise holds for a webhook delivery: at most once, at least once, or exactly
# once?
# Why: They differ in whether a crash loses something or repeats it.
# For example:
# - At least once
# - At most once
r2q2: |-
  

# Contradiction Finder: More attempts make success likelier and the answer later. How long may a caller be
# kept waiting?
# Why: Reliability is bought with somebody's time.
# For example:
# - 30 seconds
# - Callers are never blocked between attempts
r2q3: |-
  

# Skeptic: The brief says "We make 5 attempts", but `MAX_ATTEMPTS` is 3. Which should hold?
# Why: Accepted in silence, this would overturn something that is already built.
# See: shop/webhooks.py:1  MAX_ATTEMPTS = 3
# Choose by its first words:
# - Change the code
# - Keep the code, and drop my statement
# - No conflict
# Or reword your statement
r2q4: |-
  

# Skeptic: Part of this exists already. `MAX_ATTEMPTS` is 3. In which real case does today's behaviour fall
# short?
# Why: If what exists covers the need, the cheapest change is none.
# See: shop/webhooks.py:1  MAX_ATTEMPTS = 3
r2q5: |-
  
