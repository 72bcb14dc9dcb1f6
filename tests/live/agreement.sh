#!/usr/bin/env bash
# Runs scripted scenarios in both engines, and compares the properties that each finds violated.
#
#   tests/live/agreement.sh LOCKSIM [FILE...]
#
# With no FILE it takes every shipped scenario that leaves no fault to chance. A live run is tried
# at each of SPEEDS until it agrees: a script's finest timing can be too fine for a high speed, and
# a Lua lock's own constants aren't scaled. AT_ONCE scenarios run at a time. With DRIVER set to a
# driver's program, the live runs use that in place of the scenario's lock; LOCK does the same
# for the virtual runs.
set -euo pipefail

locksim=$1
shift
export SPEEDS=${SPEEDS:-10 3 1} DRIVER=${DRIVER:-} LOCK=${LOCK:-}

# Prints the violated properties, or why there is no answer.
violated() {
    local out=$1 status=0
    shift
    "$locksim" run "$@" --out "$out" --force --no-report >"$out.log" 2>&1 || status=$?
    if ((status == 2)); then
        echo "(refused)"
    elif ((status > 3)) || [[ $(sqlite3 "$out/history.db" 'SELECT count(*) FROM runs') == 0 ]]; then
        echo "(failed)"
    else
        sqlite3 "$out/history.db" "SELECT coalesce(group_concat(property, ','), 'none')
            FROM (SELECT DISTINCT property FROM violations ORDER BY 1)"
    fi
}

compare() {
    local file=$1 out virtual live speed
    out=$(mktemp -d -p "$scratch")
    virtual=$(violated "$out/virtual" "$file" --engine virtual ${LOCK:+--set "lock.use=$LOCK"})
    for speed in $SPEEDS; do
        live=$(violated "$out/live" "$file" --engine live --speed "$speed" \
            ${DRIVER:+--set "lock.driver=[$DRIVER]"})
        if [[ $virtual == "(refused)" || $live == "(refused)" ]]; then
            echo "refused $file: $(tail -n 1 "$out/live.log")"
            return
        elif [[ $live == "$virtual" ]] && ! grep -q INCONCLUSIVE "$out/live.log"; then
            echo "agrees  $file at speed $speed: $live"
            return
        fi
    done
    echo "DIFFERS $file: virtual $virtual, live $live $(grep -A 1 '^INCONCLUSIVE [^ ]*$' \
        "$out/live.log" | tail -n 1)"
}

scripted_scenarios() {
    find scenarios -name '*.yaml' -not -path '*/node_modules/*' -print0 | sort -z |
        xargs -0 grep -LE '[ {,](every|chance|driver):|^seeds:|left to chance|topology: (sentinel|cluster)'
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export locksim scratch
export -f violated compare

if (($# > 0)); then printf '%s\n' "$@"; else scripted_scenarios; fi |
    xargs -d '\n' -P "${AT_ONCE:-4}" -I FILE bash -euc "compare \"\$1\"" - FILE |
    tee "$scratch/results"
cut -d ' ' -f 1 "$scratch/results" | sort | uniq -c
grep -q '^agrees' "$scratch/results" && ! grep -q '^DIFFERS' "$scratch/results"
