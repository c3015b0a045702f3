# A draft: null means not known, and no command here has been run.
goal: Retry failed webhook deliveries
scope:
- shop/webhooks.py
metric: null
direction: null
verify: null
guard: null
iterations: 25
approach:
- Payloads are at most 1 MB.
