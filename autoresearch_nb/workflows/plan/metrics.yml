# General metrics. Each prints one number, exits with 0 when a count reaches 0, and fails if its tool is missing.
# `cues` are words of a goal, `needs` are tools from tooling.py, and <slots> are filled in there.
- name: coverage
  direction: higher
  cues: coverage cover tested
  needs: [pytest]
  command: >-
    set -o pipefail; python -m pytest -q --cov=. | awk '/^TOTAL/ {sub("%", "", $NF); print $NF}'
- name: coverage
  direction: higher
  cues: coverage cover tested
  needs: [Node]
  command: >-
    set -o pipefail; <nodetest> --experimental-test-coverage | awk -F'|' '/all files/ {print $2 + 0}'
- name: coverage
  direction: higher
  cues: coverage cover tested
  needs: [Node]
  command: >-
    set -o pipefail; npm test -- --coverage 2>&1 | awk -F'|' '/[Aa]ll files/ {print $2 + 0}'
- name: coverage
  direction: higher
  cues: coverage cover tested
  needs: [Go]
  command: >-
    set -o pipefail; go test -coverprofile=cover.out ./... >&2 && go tool cover -func=cover.out | awk '/^total:/ {print $NF + 0}'
- name: failing tests
  direction: lower
  cues: failing failure broken pass fix
  needs: [pytest]
  command: >-
    set -o pipefail; { python -m pytest -q -rfE || [ $? = 1 ]; } | awk '/^(FAILED|ERROR) / {n++; print > "/dev/stderr"} END {print n + 0}'
- name: lint errors
  direction: lower
  cues: lint ruff quality style warning
  needs: [Python, code]
  command: >-
    set -o pipefail; ruff check --exit-zero --output-format concise . | awk '/:[0-9]+:[0-9]+: / {n++; print > "/dev/stderr"} END {print n + 0}'
- name: lint errors
  direction: lower
  cues: lint eslint quality style warning
  needs: [Node, code]
  command: >-
    set -o pipefail; { eslint . || [ $? = 1 ]; } | awk '/^ +[0-9]+:[0-9]+ / {n++; print > "/dev/stderr"} END {print n + 0}'
- name: lint errors
  direction: lower
  cues: lint vet quality warning
  needs: [Go]
  command: >-
    set -o pipefail; go build ./... && { go vet ./... 2>&1 || [ $? = 1 ]; } | awk '/\.go:[0-9]+:/ {n++; print > "/dev/stderr"} END {print n + 0}'
- name: lint errors
  direction: lower
  cues: lint clippy quality warning
  needs: [Rust]
  command: >-
    set -o pipefail; cargo clippy -q --message-format short 2>&1 | awk '/: warning/ {n++; print > "/dev/stderr"} END {print n + 0}'
- name: type errors
  direction: lower
  cues: type typing mypy safety
  needs: [Python, code]
  command: >-
    set -o pipefail; { mypy . || [ $? = 1 ]; } | awk '/: error: / {n++; print > "/dev/stderr"} END {print n + 0}'
- name: build errors
  direction: lower
  cues: type tsc build compile
  needs: [TypeScript]
  command: >-
    set -o pipefail; { tsc --noEmit || [ $? -le 2 ]; } | awk '/error TS/ {n++; print > "/dev/stderr"} END {print n + 0}'
- name: any types
  direction: lower
  cues: type safety
  needs: [TypeScript]
  command: >-
    <files> cat | awk '{n += gsub(/: *any([^A-Za-z]|$)/, "")} END {print n + 0}'
- name: bundle size in KB
  direction: lower
  cues: bundle size smaller
  needs: [Node]
  command: >-
    <build> >&2 && find dist build out .next/static -name '*.js' -exec cat {} + 2>/dev/null | wc -c | awk '$1 {print $1 / 1024}'
- name: binary size in KB
  direction: lower
  cues: binary executable size
  needs: [Rust]
  command: >-
    cargo build -q --release && find target/release -maxdepth 1 -type f -perm -100 -exec cat {} + | wc -c | awk '$1 {print $1 / 1024}'
- name: build seconds
  direction: lower
  cues: build compile
  command: >-
    TIMEFORMAT=%R; { time <build> >&3 2>&3; } 3>&2 2>&1
- name: test seconds
  direction: lower
  cues: speed faster slow performance time latency runtime suite
  needs: [code]
  command: >-
    TIMEFORMAT=%R; { time <tests> >&3 2>&3; } 3>&2 2>&1
- name: run seconds
  direction: lower
  cues: speed faster slow performance time latency runtime
  command: >-
    TIMEFORMAT=%R; { time <script> >&3 2>&3; } 3>&2 2>&1
- name: ns per operation
  direction: lower
  cues: speed faster slow performance time latency benchmark
  needs: [Go]
  command: >-
    set -o pipefail; go test -run '^$' -bench . ./... | awk '/ns\/op/ {n += $3} END {if (n) print n}'
- name: Lighthouse score
  direction: higher
  cues: lighthouse performance
  command: >-
    set -o pipefail; lighthouse <url> --output json --quiet | node -p 'JSON.parse(fs.readFileSync(0)).categories.performance.score * 100'
- name: readability
  direction: higher
  cues: readability readable flesch clearer plain content read easier
  needs: [text]
  # The Flesch reading ease, with a group of vowels for a syllable.
  command: >-
    <files> cat | awk '{w += NF; s += gsub(/[.!?]+( |$)/, " "); y += gsub(/[aeiouyAEIOUY]+/, "")} END {if (w && s) print 206.835 - 1.015 * w / s - 84.6 * y / w}'
- name: words
  direction: lower
  cues: word shorter shorten concise length content
  needs: [text]
  command: <files> cat | wc -w
- name: lines
  direction: lower
  cues: line loc simplify refactoring refactor shorter smaller
  needs: [code]
  command: <files> cat | wc -l
- name: branches
  direction: lower
  cues: complexity complex cyclomatic simplify branch refactoring
  needs: [code]
  command: >-
    <files> cat | awk '{n += gsub(/(^|[^A-Za-z_])(if|elif|for|while|case|except|catch)[ (:]/, "")} END {print n + 0}'
- name: occurrences of <pattern>
  direction: lower
  cues: eliminate remove rid todo occurrence pattern
  command: >-
    <files> cat | { grep -oF -- <pattern> || [ $? = 1 ]; } | wc -l
