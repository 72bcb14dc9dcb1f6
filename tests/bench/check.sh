#!/bin/bash
# `locksim check` beside Porcupine, on the same lock and unlock calls of four clients on one lock.
# locksim's time is the whole command's: it reads and verifies the file, and checks every event for
# every property. Porcupine's is its check alone. Needs sqlite3.
locksim=$(realpath "$1")
porcupine=$(realpath "$2")
longest=${3:-1000000}
# shellcheck source=tests/bench/measure.sh
source "$(dirname "$0")/measure.sh"

record() {
    printf 'duration: %ss\nclients: [{count: 4, rounds: %s, work: 5ms..50ms, think: 0s..200ms}]\n' \
        $(($1 / 20)) $(($1 / 8)) >calls.yaml
    "$locksim" run calls.yaml --out out --force --no-report >output
}

check_with_locksim() {
    local seconds megabytes
    read -r seconds megabytes < <(trials "$2" measure "$locksim" check out)
    echo "locksim check, $1 operations" \
        "($(sqlite3 out/history.db 'SELECT events FROM runs') events): $seconds s, $megabytes MB"
    ours=$seconds
}

time_porcupine() {
    local figures
    figures=$(measure "$porcupine" <calls)
    echo "$(<output) ${figures#* }"
}

record 100000
sqlite3 -separator ' ' out/history.db "SELECT actor, kind = 'hold', since_us, t_us FROM events
    WHERE kind IN ('hold', 'unlocked')" >calls
check_with_locksim "$(wc -l <calls)" 9
read -r seconds megabytes < <(trials 5 time_porcupine)
echo "Porcupine, the same operations: $(calculate "$seconds" 3) s, $megabytes MB"
echo "locksim is $(calculate "$seconds / $ours" 1) times as fast"

record "$longest"
check_with_locksim "$longest" 3
