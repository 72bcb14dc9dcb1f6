#!/bin/bash
# `locksim report` and `locksim explain` on small and large histories. The peer is what one would do
# by hand: sqlite3 feeds every hold and lease to gnuplot, for two plots and nothing else.
# Needs sqlite3 and GNU time.
set -euo pipefail
locksim=$(realpath "$1")
top=$PWD
trials=5
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# Prints the median milliseconds of a command, and leaves its largest process's kB in `memory`.
milliseconds() {
    for _ in $(seq $trials); do
        local start=${EPOCHREALTIME/[.,]/}
        command time -o memory -f %M "$@" >/dev/null
        echo $(((${EPOCHREALTIME/[.,]/} - start) / 1000))
    done | sort -n | sed -n "$(((trials + 1) / 2))p"
}

cat >by-hand.gp <<'END'
set terminal svg
set output 'by-hand.svg'
set datafile separator '|'
set yrange [0:*]
set multiplot layout 2, 1
rows(sql) = '< sqlite3 out/history.db "SELECT ' . sql . '"'
plot rows('start_us, run, end_us - start_us, 0 FROM holds') with vectors nohead
plot rows('t_us, deadline_us - t_us FROM events WHERE deadline_us > 0 AND node > 0') with lines
END

measure() {
    local title=$1
    shift
    # Some of these scenarios fail, which is what gives their reports stories.
    "$locksim" run "$@" --out out --force --no-report >/dev/null || [ $? = 1 ]
    local theirs story ours
    theirs=$(milliseconds gnuplot by-hand.gp)
    story=$(milliseconds "$locksim" explain out)
    ours=$(milliseconds "$locksim" report out)
    echo "$title, $(sqlite3 out/history.db 'SELECT count(*) FROM events') events:"
    echo "  report $ours ms, $(($(cat memory) / 1024)) MB of memory," \
        "$(find out/plots -name '*.svg' | wc -l) plots, HTML $(($(find out -name '*.html' -exec cat {} + | wc -c) / 1024)) kB"
    echo "  by hand $theirs ms, 2 plots, $(du -k by-hand.svg | cut -f1) kB;" \
        "ratio of times $(awk "BEGIN { printf \"%.2f\", $ours / $theirs }")"
    echo "  explain $story ms"
}

measure "2 clients" "$top/scenarios/basics/pause-unfenced.yaml"
measure "500 clients" "$top/tests/reports/crowd.yaml"
measure "12 clients, 9 minutes" "$top/tests/reports/million.yaml" --set duration=9m
measure "12 clients, 90 minutes" "$top/tests/reports/million.yaml"
measure "A folder of small scenarios" "$top/tests/reports/stories"
