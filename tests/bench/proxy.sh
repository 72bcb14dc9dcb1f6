#!/usr/bin/env bash
# The latency that the live engine's proxy adds to a command, beside Toxiproxy's.
#
#   tests/bench/proxy.sh LOCKSIM TOXIPROXY_SERVER
#
# redis-benchmark sends one command at a time on one connection: straight to Redis, through
# Toxiproxy with no toxics, and as a driver inside `locksim run` with no latency or faults. There
# the lock's key is observed after every script, and each is written to the history.
set -euo pipefail

readonly TRIALS=7 REQUESTS=10000
readonly ACQUIRE="if redis.call('exists', KEYS[1]) == 1 then return redis.call('pttl', KEYS[1]) end
    redis.call('hset', KEYS[1], ARGV[1], 1) return redis.call('pexpire', KEYS[1], 30000)"

# Prints the mean round trip of a PING and of the script, in microseconds.
measure() {
    local cli=(-h "${1%:*}" -p "${1#*:}" -a "$2") sha
    sha=$(redis-cli --no-auth-warning "${cli[@]}" script load "$ACQUIRE")
    for command in ping "evalsha $sha 1 lock owner"; do
        # shellcheck disable=SC2086 # the command is several words
        redis-benchmark "${cli[@]}" -c 1 -n "$REQUESTS" --csv $command 2>/dev/null |
            awk -F '"' 'END { printf "%.1f ", 1e6 / $4 }'
    done
    echo
}

# As a driver, it measures when it is asked to acquire, and then ends the run by exiting.
if [[ $1 == --driver ]]; then
    read -r init
    echo '{"id":1,"ok":true}'
    read -r _
    [[ $init =~ \"redis\":\[\"([^\"]*)\"\],\"password\":\"([^\"]*) ]]
    measure "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}" >>locksim
    exit
fi

locksim=$(realpath "$1") toxiproxy=$(realpath "$2") self=$(realpath "$0")
folder=$(mktemp -d)
pids=()
trap 'kill "${pids[@]}"; wait; rm -rf "$folder"' EXIT
cd "$folder"

# An address of our own, on which these ports are free.
ip=127.104.$((RANDOM % 250 + 1)).$((RANDOM % 250 + 1))
password=$RANDOM$RANDOM$RANDOM$RANDOM
redis-server --bind "$ip" --port 16379 --requirepass "$password" --save '' >redis.log &
pids+=($!)
echo "[{\"name\": \"redis\", \"listen\": \"$ip:16380\", \"upstream\": \"$ip:16379\"}]" >proxies.json
"$toxiproxy" -host "$ip" -port 16381 -config proxies.json >toxiproxy.log 2>&1 &
pids+=($!)
for ((tries = 0; tries < 100; tries++)); do
    redis-cli -h "$ip" -p 16380 ping 2>/dev/null | grep -q NOAUTH && break
    sleep 0.1
done
kill -0 "${pids[@]}"

cat >bench.yaml <<YAML
lock: {driver: [bash, "$self", --driver]}
network: {latency: 0s}
clients: [{name: app}]
YAML

for ((trial = 0; trial < TRIALS; trial++)); do
    measure "$ip:16379" "$password" >>direct
    measure "$ip:16380" "$password" >>toxiproxy
    "$locksim" run bench.yaml --out out --force --no-report >locksim.log 2>&1 || true
done
[[ $(wc -l <locksim) == "$TRIALS" ]] || { cat locksim.log && exit 1; }

median() {
    cut -d ' ' -f "$2" "$1" | sort -n | sed -n "$((TRIALS / 2 + 1))p"
}

echo "Microseconds for a round trip: medians of $TRIALS trials of $REQUESTS commands"
printf '%-16s %8s %16s %14s %7s\n' Command Direct 'Toxiproxy adds' 'locksim adds' Ratio
column=0
for name in PING 'Acquire script'; do
    column=$((column + 1))
    awk -v name="$name" -v direct="$(median direct $column)" -v peer="$(median toxiproxy $column)" \
        -v ours="$(median locksim $column)" 'BEGIN {
        printf "%-16s %8.1f %16.1f %14.1f %7.2f\n", name, direct, peer - direct, ours - direct,
            (ours - direct) / (peer - direct) }'
done
