#!/usr/bin/env bash
# Runs the mutants in mutants.txt, or those that are named. `make mutants` sets the variables.
set -euo pipefail

read -ra compile <<<"${COMPILE:?}"
read -ra link <<<"${LINK:?}"
scratch=$(mktemp -d)
# Beside locksim, where the shipped files are found.
program=$(mktemp "$BUILD/locksim-mutant.XXXXXX")
trap 'rm -rf "$scratch" "$program"' EXIT
wanted=" $* "
caught=0
missed=0

# The mutated file comes before the archive, so the linker leaves the original out.
build_mutant() {
    local source
    source=$(<"lib/core/$file")
    if [[ $source != *"$old"* || $source == *"$old"*"$old"* ]]; then
        echo "$name: lib/core/$file must have this text exactly once: $old" >&2
        exit 2
    fi
    printf '%s\n' "${source/"$old"/"$new"}" >"$scratch/mutant.c"
    "${compile[@]}" -o "$program" "$scratch/mutant.c" "${link[@]}"
}

run_scenario() {
    "$1" run "scenarios/$scenario.yaml" --out "$scratch/out" --force --no-report \
        >"$scratch/output" 2>&1
}

# Only a failed verdict counts: not a crash, and not a scenario that fails anyway.
try_mutant() {
    local status=0
    if ! run_scenario "$BUILD/locksim"; then
        echo "$name: scenarios/$scenario.yaml fails without the mutation" >&2
        exit 2
    fi
    build_mutant
    run_scenario "$program" || status=$?
    if ((status == 1)); then
        caught=$((caught + 1))
        printf 'caught  %-30s %-38s %s\n' "$name" "$scenario" \
            "$(sed -n '/^FAIL [^ ]*$/{n;s/^ *//;s/: [0-9]* violation.*//;p;}' "$scratch/output")"
    else
        missed=$((missed + 1))
        printf 'MISSED  %-30s %-38s exit status %d\n' "$name" "$scenario" "$status"
    fi
}

while IFS= read -r -u 3 line; do
    case $line in
    '' | '#'*) ;;
    '- '*) old=${line#- } ;;
    '+ '*)
        new=${line#+ }
        if (($# == 0)) || [[ $wanted == *" $name "* ]]; then
            try_mutant
        fi
        ;;
    *) read -r name file scenario <<<"$line" ;;
    esac
done 3<tests/mutants/mutants.txt

echo "$caught of $((caught + missed)) mutants were caught"
((missed == 0 && caught > 0))
