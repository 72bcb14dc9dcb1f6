#!/bin/bash
# The virtual engine, through the whole of `locksim run`: history and checks included, no report.
# Needs redis-benchmark, sqlite3 and GNU time.
set -euo pipefail
locksim=$(realpath "$1")
trials=5
folder=$(mktemp -d)
cd "$folder"
redis-server --port 0 --unixsocket redis.sock --save '' >redis.log &
trap 'kill $!; rm -rf "$folder"' EXIT

median() { sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }
ratio() { awk "BEGIN { printf \"%.${3:-0}f\n\", $1 / $2 }"; }
repeat() { for _ in $(seq $trials); do "$@"; done | median; }

# Prints the seconds from start to exit, and leaves the largest process's kB in `memory`.
seconds() {
    local start=$EPOCHREALTIME
    command time -o memory -f %M "$locksim" run "$@" --out out --force --no-report >verdict
    awk "BEGIN { print $EPOCHREALTIME - $start }"
}

# Acquire attempts, renewals and releases, as Redis ran them.
operations() {
    sqlite3 out/history.db \
        "SELECT count(*) FROM events WHERE kind IN ('acquire', 'refuse', 'renew', 'release')"
}

bare_acquires_per_second() {
    redis-cli -s redis.sock flushall >/dev/null
    redis-benchmark -s redis.sock -c 8 -P 64 -n 500000 -r 200 --csv evalsha "$bare" 1 \
        lock:__rand_int__ owner:__rand_int__ 30000 | awk -F '","' 'END { print $2 }'
}

crowd() { printf 'duration: %s\nclients: [{count: %s, locks: %s, work: 5ms..50ms}]\n' "$@"; }
crowd 4s 500 200 >busy.yaml
crowd 2s 10000 1000 >large.yaml
crowd 20s 1000 100 >tenth.yaml
printf 'duration: 8h\nclients: [{count: 10, work: 5s..45s}]\n' >sparse.yaml
printf 'clients: [{count: 3, work: 5s..45s}]\n' >small.yaml

until redis-cli -s redis.sock ping >/dev/null 2>&1; do sleep 0.01; done
bare=$(redis-cli -s redis.sock script load "
    if redis.call('exists', KEYS[1]) == 1 then return redis.call('pttl', KEYS[1]) end
    redis.call('hset', KEYS[1], ARGV[1], 1)
    redis.call('pexpire', KEYS[1], ARGV[2])")

for _ in $(seq $trials); do
    bare_acquires_per_second >>theirs
    seconds busy.yaml --seeds 4 >>ours
done
ours=$(ratio "$(operations)" "$(median <ours)")
theirs=$(ratio "$(median <theirs)" 1)
echo "500 clients on 200 locks: $ours operations/s; redis-benchmark $theirs;" \
    "ratio $(ratio "$ours" "$theirs" 2)"

speed() {
    local seeds=$1 hours=$2
    shift 2
    ratio $((seeds * hours * 3600)) \
        "$(repeat seconds sparse.yaml --seeds "$seeds" --set "duration=${hours}h" "$@")"
}
echo "10 clients on one lock, times faster than real time:"
echo "  one core $(speed 2 8 --jobs 1), all cores $(speed 4 8)"
echo "  replicated, 3 nodes $(speed 4 1 --set redis.topology=replicated --set redis.nodes=3)"
echo "  quorum, 5 nodes $(speed 4 2 --set redis.topology=quorum --set redis.nodes=5)"

echo "One seed of ten minutes, start to verdict: $(ratio "$(repeat seconds small.yaml)" 0.001) ms"

trials=3
tenth=$(ratio "$(repeat seconds tenth.yaml)" "($(operations) / 1000000)" 1)
large=$(ratio "$(repeat seconds large.yaml)" "($(operations) / 1000000)" 1)
echo "10,000 clients on 1,000 locks: $large us an operation, $(ratio "$(cat memory)" 1024) MB;" \
    "a tenth of each $tenth us; ratio $(ratio "$large" "$tenth" 2)"
