#!/bin/bash -l
# JUPITER Booster: four GH200, each with 72 Arm cores and an NDR200 adapter, to a node. Submit it through chain
# or scaling, whose options override these lines. Untried on the machine.
#SBATCH --partition=booster
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=72
#SBATCH --gres=gpu:4
#SBATCH --time=12:00:00
set -e

# shellcheck source=/dev/null
source "$1/modules.sh"

# NCCL's ranks find each other over InfiniBand. The host has little to compute.
export NCCL_SOCKET_IFNAME=ib0 OMP_NUM_THREADS=8 UCX_MEMTYPE_CACHE=n

exec "${@:2}"
