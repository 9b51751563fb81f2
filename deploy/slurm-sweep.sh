#!/usr/bin/env bash
#SBATCH --job-name=fakefleet
#SBATCH --array=0-7
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1G
#SBATCH --time=1:00:00
#SBATCH --signal=B:TERM@60
#
# Runs a sweep as a Slurm array, one shard to a task, in a folder that all the nodes share:
#
#   job=$(sbatch --parsable slurm-sweep.sh compare week.yaml --policy gang,backfill --seeds 100 --db week.db)
#   sbatch --dependency="afterany:$job" --wrap 'fakefleet merge week-[0-9]*.db -o week.db'
#
# A task that is cancelled or runs out of time keeps its finished runs. Submit the same command again to resume. To
# repeat only some tasks, say how many there were: SHARDS=8 sbatch --array=2,5 slurm-sweep.sh ...
# FAKEFLEET names the program, if it is not on the PATH.
set -euo pipefail

if (($# == 0)); then
  echo "Usage: sbatch [--array=0-N] slurm-sweep.sh compare|scale INPUT... [FLAGS]" >&2
  exit 2
fi

flags=()
if [[ -n ${SLURM_CPUS_PER_TASK:-} ]]; then
  flags+=(--jobs "$SLURM_CPUS_PER_TASK")
fi
if [[ -n ${SHARDS:-} ]]; then
  flags+=(--shard "${SLURM_ARRAY_TASK_ID:?SHARDS needs sbatch --array}/$SHARDS")
fi
exec "${FAKEFLEET:-fakefleet}" "$@" "${flags[@]}"
