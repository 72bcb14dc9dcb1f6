#!/usr/bin/env bash
# Runs the shipped scenarios on each server, and prints the table of docs/servers.md. It fails if a
# scenario doesn't go as expected or doesn't replay, or if the servers differ in which properties are
# violated.
#
#   tests/servers/compare.sh LOCKSIM OUT SERVER...
set -euo pipefail

locksim=$1
out=$2
shift 2
mkdir -p "$out"

live_sample=(scenarios/conformance/{long-work,holder-crash,scripts-flushed,restart-with-data}.yaml
    scenarios/conformance-extras/failover.yaml)
# These wait for the servers' own elections, which --speed doesn't shorten.
elections=(scenarios/{sentinel,cluster}/primary-killed.yaml)

# Prints what went wrong, if anything did.
run() {
    local folder=$1
    shift
    "$locksim" run "$@" --out "$folder" --force --no-report >"$folder.log" 2>&1 || {
        grep -v '^pass ' "$folder.log" >&2
        return 1
    }
}

# A busy machine can spoil a live run, so it gets a second chance in real time.
run_live() {
    local speed=$2 arguments=("$1" "${@:3}" --engine live --jobs 5)
    run "${arguments[@]}" --speed "$speed" 2>/dev/null || run "${arguments[@]}"
}

# Prints where two runs differ in what the filter $1 takes from each scenario.
compare() {
    local lines=".scenarios[] | \"\\(.file): \\($1)\""
    diff <(jq -r "$lines" "$2/summary.json") <(jq -r "$lines" "$3/summary.json") >&2
}

row() {
    jq --raw-output --slurp '
        def tally: [.[].scenarios[].verdict] | "\(map(select(. == "pass")) | length) of \(length)";
        "| \(.[0].scenarios[0].server) | \(.[:1] | tally) | \(.[1:] | tally) |"' \
        "$1"{,-live,-elections}/summary.json
}

echo '| Server | As expected, virtual | As expected, live |'
echo '|---|---|---|'
status=0
place=0
for server in "$@"; do
    folder=$out/$((++place))
    run "$folder" scenarios --redis-server "$server" || status=1
    run_live "$folder-live" 10 "${live_sample[@]}" --redis-server "$server" || status=1
    run_live "$folder-elections" 1 "${elections[@]}" --redis-server "$server" || status=1
    compare '.violations | keys' "$out/1" "$folder" || status=1
    # With other jobs, each seed follows another on its server, and must not notice.
    run "$folder-again" scenarios --redis-server "$server" --jobs $(($(nproc) + 1)) || status=1
    compare .digest "$folder" "$folder-again" || status=1
    row "$folder"
done
exit $status
