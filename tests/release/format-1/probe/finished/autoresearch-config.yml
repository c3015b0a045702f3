# A draft: null means not known, and no command here has been run.
goal: Retry failed webhook deliveries
scope:
- shop/webhooks.py
metric: null
direction: lower
verify: null
guard: null
iterations: 25
approach:
- Payloads are at most 1 MB.
- Retries are off by default.
- As today, `MAX_ATTEMPTS` is 3.
- The webhook deliveries that are safe to send twice are only idempotent ones.
