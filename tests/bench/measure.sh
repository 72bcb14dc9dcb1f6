# shellcheck shell=bash
# What the benchmarks of histories share. It moves into a temporary folder. Needs GNU time.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

median() { sort -g | awk '{ all[NR] = $0 } END { print all[int((NR + 1) / 2)] }'; }
calculate() { awk "BEGIN { printf \"%.${2:-0}f\n\", $1 }"; }

# Prints the command's seconds and its largest process's MB, and leaves its output in `output`.
measure() {
    local start=$EPOCHREALTIME
    command time -o memory -f %M "$@" >output || return
    echo "$(calculate "$EPOCHREALTIME - $start" 3) $(calculate "$(<memory) / 1000")"
}

# The median line of so many trials, by its first figure.
trials() { for _ in $(seq "$1"); do "${@:2}"; done | median; }
