# shellcheck shell=bash
# Shared by the scripts of this folder.
#
# A machine is a folder with
#   job.sbatch   the #SBATCH lines and the network's settings; called as job.sbatch MACHINE COMMAND...
#   modules.sh   the modules, for building and running, and the GPU architecture
#   bind         optional: pins one rank to its cores and network adapter

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 2
}

# Prints the comment at the head of the script.
usage() {
  sed -n '2,/^set/s/^# \?//p' "$0" >&2
  exit 2
}

# Sets `machine` from the name of a folder here, or from the path of one.
find_machine() {
  if [[ $1 == */* ]]; then machine=$(realpath -m "$1"); else machine=$here/$1; fi
  [[ -f $machine/job.sbatch ]] || fail "$machine has no job.sbatch"
}

# Sets TREFOIL, unless it is set: the program of the installation or the checkout that holds this script.
find_trefoil() {
  local candidate
  for candidate in "$here/../../../bin/trefoil" "$here/../../build/trefoil"; do
    if [[ -z ${TREFOIL:-} && -x $candidate ]]; then TREFOIL=$(realpath "$candidate"); fi
  done
  TREFOIL=$(command -v "${TREFOIL:-trefoil}") || fail "trefoil was not found: build it, or set TREFOIL"
  export TREFOIL
}

# Splits "SBATCH_OPTION... -- TREFOIL_OPTION..." into `sbatch_options` and `trefoil_options`.
# A job asks for the GPU unless told otherwise: a drop to the CPU would waste the allocation.
split_options() {
  sbatch_options=()
  while (($#)) && [[ $1 != -- ]]; do
    sbatch_options+=("$1")
    shift
  done
  trefoil_options=("${@:2}")
  [[ " $* " == *" --backend"[\ =]* ]] || trefoil_options+=(--backend cuda)
}

# submit NAME ARGUMENT...: queues this script as a job, with --in-job before the arguments.
submit() {
  local name=$1 variable forget=()
  shift
  # A job would hand its own description down to the next one.
  if [[ -n ${SLURM_JOB_ID:-} ]]; then
    for variable in "${!SLURM_@}"; do
      [[ $variable =~ ^SLURM_(CONF|CONF_SERVER|MPI_TYPE)$ ]] || forget+=(-u "$variable")
    done
  fi
  env "${forget[@]}" sbatch --job-name="$name" --output=%x-%j.log --open-mode=append "${sbatch_options[@]}" \
    "$machine/job.sbatch" "$machine" "$here/$(basename "$0")" --in-job "$@"
}

# launch SRUN_OPTION... -- TREFOIL_ARGUMENT...
launch() {
  local options=() hidden=() cores=(--cpus-per-task="${SLURM_CPUS_PER_TASK:-1}")
  while [[ $1 != -- ]]; do
    options+=("$1")
    shift
  done
  shift
  # srun inherits the CPUs per task, except in SLURM 22.05 and 23.02, so they are named. Either way they imply
  # --exact, which could keep a step from the cores that bind asks for: there srun must not learn of them.
  if [[ -x $machine/bind ]]; then
    cores=(--cpu-bind=none "$machine/bind")
    hidden=(-u SLURM_CPUS_PER_TASK -u SLURM_TRES_PER_TASK -u SRUN_CPUS_PER_TASK)
  fi
  # srun would kill the other ranks when the first exits with 75, and report the signal instead. So it
  # waits, and only ends ranks that outlive another by two minutes. The process grid assumes that a node
  # holds consecutive ranks.
  OMP_NUM_THREADS=${OMP_NUM_THREADS:-${SLURM_CPUS_PER_TASK:-1}} \
    env "${hidden[@]}" srun --kill-on-bad-exit=0 --wait=120 --distribution=block \
    "${options[@]}" "${cores[@]}" "$TREFOIL" "$@" "${trefoil_options[@]}"
}
