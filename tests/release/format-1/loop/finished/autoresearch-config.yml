goal: Lower it
scope:
- wert*.txt
metric: value
direction: lower
verify: cat wert*
guard: '[ "$(cat wert*)" -gt 3 ]'
iterations: 4
