#!/bin/bash
# shrink, sweep and margin, each beside the plain `locksim run` of the same work.
set -euo pipefail
locksim=$(realpath "$1")
folder=$(mktemp -d)
cd "$folder"
trap 'rm -rf "$folder"' EXIT

# The median of three. Status 1 is a violation, which shrinking needs.
seconds() {
    for _ in 1 2 3; do
        local start=$EPOCHREALTIME
        "$locksim" "$@" >printed 2>said || [ $? = 1 ] || { cat said >&2; exit 1; }
        awk "BEGIN { print $EPOCHREALTIME - $start }"
    done | sort -g | sed -n 2p
}

compare() {
    awk "BEGIN { printf \"%s: %.2f s; run %.2f s; ratio %.1f\n\", \"$1\", $2, $3, $2 / $3 }"
}

run_seconds() { seconds run "$@" --out out --force --no-report; }

cat >chaos.yaml <<'YAML'
lock: {use: redisson}
clients: [{name: app, count: 8, work: 5s..45s, think: 0s..5s}]
resource: {fencing: false}
faults:
  - {do: pause, target: holder, every: 40s..80s, for: 20s..50s}
  - {do: partition, target: random, every: 20s..40s, for: 1s..40s}
  - {do: delay, target: random, every: 20s..40s, for: 5s, by: 10ms..2s}
  - {do: reset, target: random, every: 20s..40s}
  - {do: crash, target: random, every: 60s..90s, for: 1s..20s}
YAML

bench_shrink() {
    local title=$1 run
    shift
    run=$(run_seconds "$@" --seed 1)
    compare "shrink, $title" "$(seconds shrink "$@" --seed 1 --property overlap)" "$run"
    sed 's/^/  /' said
}

bench_shrink "8 clients" chaos.yaml
bench_shrink "a polling lock" chaos.yaml --set lock.use=set-nx
bench_shrink "200 clients on 50 locks, a late failure" chaos.yaml --set duration=30m \
    --set clients.0.count=200 --set clients.0.locks=50 --set faults.0.at=25m --set faults.1.for=2s

cat >lease.yaml <<'YAML'
duration: 5m
clients: [{name: app, count: 3, work: 20s..40s}]
faults:
  - {do: pause, target: holder, when: before renew, for: 8s}
  - {do: crash, target: holder, at: 2m, for: 10s}
expect: {limits: {lost-holds: 0}}
YAML

# Values a millisecond apart, so that every cell costs what a seed of the plain run does.
bench_sweep() {
    local side=$1 seeds=$2 leases pauses
    leases=$(seq -s, -f %.0fms 30001 $((30000 + side)))
    pauses=$(seq -s, -f %.0fms 8001 $((8000 + side)))
    compare "sweep, $side by $side with $seeds seeds each" \
        "$(seconds sweep lease.yaml --seeds "$seeds" --vary "lock.lease=$leases" \
            --vary "faults.0.for=$pauses")" \
        "$(run_seconds lease.yaml --seeds $((side * side * seeds)))"
}

bench_sweep 3 10
bench_sweep 20 1

margin=$(seconds margin lease.yaml --seeds 10 --vary faults.0.for=1s..60s --json)
values=$(grep -c value_ms printed)
compare "margin, $values values with 10 seeds each" "$margin" \
    "$(run_seconds lease.yaml --seeds $((values * 10)))"
