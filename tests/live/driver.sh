#!/usr/bin/env bash
# A driver for tests, whose lock is a plain SET NX. A test replaces any of its functions in a file
# lock.sh beside the scenario.
# shellcheck disable=SC2317 # they are called by name

field() {
    [[ $request =~ \"$1\":\[?\"?([^\",\}]*) ]] && echo "${BASH_REMATCH[1]}"
}

answer() {
    echo "{\"id\":$(field id),\"ok\":$1${2:+,$2}}"
}

cli() {
    REDISCLI_AUTH=$password redis-cli -h "${address%:*}" -p "${address#*:}" "$@"
}

on_init() {
    answer true
}

on_acquire() {
    if [[ $(cli set "$(field key)" $$ nx px "$lease_ms") == OK ]]; then
        answer true '"renews":false'
    else
        answer false
    fi
}

on_release() {
    cli del "$(field key)" >/dev/null
    answer true
}

on_extend() {
    answer false '"error":"unsupported"'
}

# shellcheck source=/dev/null
source ./lock.sh
read -r request
address=$(field redis) password=$(field password) lease_ms=$(field lease_ms)
on_init
while read -r request; do
    "on_$(field op)"
done
