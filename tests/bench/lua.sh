#!/bin/bash
# Lua locks beside watchlock: the same scenarios through `locksim run` on one core, taking turns.
# A lock that polls sends far more commands while it waits, so the rate of events is shown too.
set -euo pipefail
locksim=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

scenario() { printf 'duration: %s\nclients: [{%s}]\n' "$2" "$3" >"$1.yaml"; }
scenario short-holds 2m 'count: 8, locks: 1000, work: 10ms..200ms'
scenario renewals 4h 'count: 8, locks: 1000, work: 1m..10m'
scenario crowd 2s 'count: 200, locks: 2000, work: 5ms..50ms'
scenario one-lock 1h 'count: 5, work: 1s..5s, think: 0s..5s'

# The median of five runs' wall times, and the number of events in a run.
measured() { sort -g "$1.$2" | sed -n 3p; }

printf '%-12s %-9s %8s %26s\n' '' '' seconds "speed against watchlock's"
printf '%-31s %12s %13s\n' '' simulated 'in events'
for name in short-holds renewals crowd one-lock; do
    for _ in 1 2 3 4 5; do
        for lock in watchlock set-nx redisson; do
            "$locksim" run "$name.yaml" --set "lock.use=$lock" --jobs 1 --out out --force \
                --no-report >verdict
            sqlite3 -separator ' ' out/history.db "SELECT json_extract(CAST(readfile(
                'out/summary.json') AS TEXT), '\$.scenarios[0].wall_s'), count(*) FROM events" \
                >>"$name.$lock"
        done
    done
    for lock in watchlock set-nx redisson; do
        echo "$name $lock $(measured "$name" "$lock") $(measured "$name" watchlock)" | awk '{
            printf "%-12s %-9s %8.3f %12.2f %13.2f\n", $1, $2, $3, $5 / $3, $5 / $3 * $4 / $6 }'
    done
done
