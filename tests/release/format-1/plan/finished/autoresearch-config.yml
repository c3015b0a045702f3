goal: Lower it
scope:
- wert*.txt
metric: '%'
direction: lower
verify: set -o pipefail; echo "$(cat wert*)%" | sed -nE -e 'w /dev/stderr' -e 's/,([0-9]{3})/\1/g; s/^([^[:alnum:].+-]*)([-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?|[Nn]a[Nn]|-?inf)%.*/\2/p' | tail -1
guard: test -s wert*
measured:
  of: 9308e6f38d60aae5
  readings:
  - 10.0
  - 10.0
  - 10.0
  - 10.0
  - 10.0
  - 10.0
  seconds: 0.007350000000000001
  proven: true
