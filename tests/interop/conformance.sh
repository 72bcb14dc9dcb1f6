#!/usr/bin/env bash
# Runs every library through every hazard in real time, and prints the tables of
# docs/conformance.md. `make conformance` runs it.
#
#   tests/interop/conformance.sh BUILD OUT [LIBRARY...]
#
# Each run is kept in OUT/LIBRARY/HAZARD. One that is already there and conclusive isn't repeated.
# AT_ONCE runs go at a time, since they mostly sleep. They start STAGGER_S seconds apart, since JVMs
# that start together starve each other.
set -euo pipefail

build=$(realpath "$1")
out=$2
shift 2
(($# > 0)) || set -- watchlock redisson spring-registry spring-tutorial redis-py redsync \
    redis-semaphore
libraries=("$@")
hazards=(scenarios/{conformance,conformance-extras,sentinel,cluster}/*.yaml)

# Each is a title, a hazard, and the timing whose greatest value is shown.
figures=(
    'Takeover after the holder is killed|holder-crash|takeover'
    'Belief after the key is evicted|eviction|notice'
    'Wait for a free lock after an empty restart|restart-idle|wait'
    'Wait for a free lock while the replica is cut off|replica-cut|wait'
)

hazard_name() {
    sed -E 's,^scenarios/(conformance[^/]*/)?,,; s,\.yaml$,,; s,/,-,' <<<"$1"
}

run_locksim() {
    local library=$1 lock
    shift
    case $library in
    watchlock) lock=(lock.use=watchlock) ;;
    *) lock=("lock.driver=['$build/drivers/$library']") ;;
    esac
    case $library in
    spring-registry) lock+=(lock.key-prefix=locks:) ;;
    redis-semaphore) lock+=(lock.key-prefix=mutex:) ;;
    esac
    "$build/locksim" run "$@" "${lock[@]/#/--set=}" --engine live --no-report --force
}

# Prints what went wrong in a run: ok for nothing, n/a if the driver can't take the hazard, and ?
# if there is no telling. What the scenario allows of any lock is left out. A hazard's steps are 2 s
# apart, so after a stall of half that it may have missed its mark.
cell() {
    if grep -qsE 'under "supports"|which the scenario needs|no topology' "$1.log"; then
        echo n/a
        return
    fi
    jq --raw-output '.scenarios[0]
        | [.reasons[] | capture("^(?<name>[a-z-]+)(: [0-9,]+ violation| is .* its limit)").name]
            as $findings
        | if .uncertainty_ms > 1000 or any(.reasons[]; startswith("a possible")) then "?"
          elif $findings == [] and .verdict != "pass" then "?"
          elif $findings == [] then "ok"
          else $findings | join(", ") end' "$1/summary.json" 2>/dev/null || echo '?'
}

measure() {
    local library=$1 file=$2 run
    run=$out/$library/$(hazard_name "$file")
    mkdir -p "$out/$library"
    for _ in 1 2 3; do
        [[ $(cell "$run") == '?' ]] || break
        flock "$turn" sleep "${STAGGER_S:-2}"
        run_locksim "$library" "$file" --out "$run" >"$run.log" 2>&1 || true
    done
    echo "$run: $(cell "$run")" >&2
}

figure() {
    case $(cell "$1") in
    n/a | '?') cell "$1" ;;
    *) jq --raw-output --arg timing "$2" '.scenarios[0].timings[$timing].max_ms
        | if . then "\(. / 100 | round / 10) s" else "none" end' "$1/summary.json" ;;
    esac
}

# Prints a row, asking the command $3 about each library's run of the hazard $2.
row() {
    printf '| %s |' "$1"
    for library in "${libraries[@]}"; do
        printf ' %s |' "$("$3" "$out/$library/$2" "${@:4}")"
    done
    echo
}

heading() {
    printf '\n| %s |' "$1"
    printf ' %s |' "${libraries[@]}"
    printf '\n|---|'
    printf -- '---|%.0s' "${libraries[@]}"
    echo
}

turn=$(mktemp)
trap 'rm "$turn"' EXIT
export build out turn
export -f hazard_name run_locksim cell measure
for file in "${hazards[@]}"; do
    printf "%s $file\n" "${libraries[@]}"
done | xargs -L 1 -P "${AT_ONCE:-16}" bash -euc 'measure "$@"' -

heading Hazard
for file in "${hazards[@]}"; do
    hazard=$(hazard_name "$file")
    row "$hazard" "$hazard" cell
done
heading Time
for entry in "${figures[@]}"; do
    IFS='|' read -r title hazard timing <<<"$entry"
    row "$title" "$hazard" figure "$timing"
done
