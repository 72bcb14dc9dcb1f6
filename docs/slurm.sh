#!/bin/bash
# Submits a search to Slurm: a job array with one task for each shard, and a job that merges them.
#
#     slurm.sh SHARDS OUT FILE|DIR... [OPTIONS OF locksim run]
#
# locksim must be on PATH on every node, and the current folder shared between them. CPUS sets the
# cores of each task; SBATCH_PARTITION, SBATCH_TIMELIMIT and the like work as usual. It waits for
# the merge, prints its verdicts and exits with its status.
set -euo pipefail
shards=$1
out=$2
shift 2
if [ -e "$out/shards" ]; then
    echo "$0: $out holds an earlier search" >&2
    exit 2
fi
mkdir -p "$out/shards"

array=$(sbatch --parsable --job-name=locksim --array="1-$shards" --cpus-per-task="${CPUS:-1}" \
    --output="$out/shard-%a.log" /dev/stdin "$shards" "$out" "$@" <<'EOF'
#!/bin/bash
exec locksim run "${@:3}" --shard "$SLURM_ARRAY_TASK_ID/$1" --jobs "$SLURM_CPUS_PER_TASK" \
    --out "$2/shards/$SLURM_ARRAY_TASK_ID" --force --no-report
EOF
)

# A shard that fails or is cut short still has seeds to give, hence afterany.
status=0
sbatch --wait --job-name=locksim-merge --dependency="afterany:${array%%;*}" \
    --output="$out/merge.log" /dev/stdin "$out" <<'EOF' || status=$?
#!/bin/bash
exec locksim merge "$1"/shards/*/history.db --out "$1"
EOF
cat "$out/merge.log"
exit $status
