#!/bin/bash
# Many short seeds, one very long one, and merging. Each runs at two sizes: the cost of a unit and
# the memory should stay the same. Merging is set beside copying the same files. Needs sqlite3.
locksim=$(realpath "$1")
most_seeds=${2:-50000}
# shellcheck source=tests/bench/measure.sh
source "$(dirname "$0")/measure.sh"

printf 'duration: 1s\nclients: [{count: 2, rounds: 1, work: 10ms}]\n' >short.yaml
printf 'clients: [{count: 10, work: 5s..45s}]\n' >usual.yaml
quietly=(--out out --force --no-report)

total() { sqlite3 out/history.db "SELECT $1 FROM runs"; }

# Takes a title, what to count in the history, its unit, the number of trials and the command.
show() {
    local seconds megabytes units
    read -r seconds megabytes < <(trials "$4" measure "${@:5}")
    units=$(total "$2")
    echo "$1: $units $3s in $seconds s, $(calculate "1e6 * $seconds / $units" 2) us each," \
        "$megabytes MB"
}

show_merge() {
    rm -rf shards
    for shard in $(seq "$1"); do
        "$locksim" run "${@:4}" --shard "$shard/$1" --out "shards/$shard" --no-report >output
    done
    show "merging $1 shards" "$2" "$3" 3 "$locksim" merge shards/* "${quietly[@]}"
    read -r seconds _ < <(trials 3 measure cp -r shards copy)
    echo "  copying them: $seconds s"
}

for seeds in 5000 "$most_seeds"; do
    show "short seeds, --keep failing" "count(*)" seed $((seeds > 5000 ? 1 : 3)) \
        "$locksim" run short.yaml --seeds "$seeds" --keep failing "${quietly[@]}"
done
for hours in 24 240; do
    show "one seed of ${hours}h" "sum(events)" event $((hours > 24 ? 1 : 3)) \
        "$locksim" run usual.yaml --set "duration=${hours}h" "${quietly[@]}"
done
show_merge 4 "sum(events)" event usual.yaml --seeds 100
show_merge 4 "sum(events)" event usual.yaml --seeds 1000
show_merge 4 "count(*)" seed short.yaml --seeds 20000 --keep failing
show_merge 100 "count(*)" seed short.yaml --seeds 20000 --keep failing
