#!/bin/bash -l
# JUWELS Booster: four A100 and four HDR200 adapters to a node. Submit it through chain or scaling, whose
# options override these lines. Untried on the machine.
#SBATCH --partition=booster
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=12
#SBATCH --gres=gpu:4
#SBATCH --time=24:00:00
set -e

# shellcheck source=/dev/null
source "$1/modules.sh"

# GPUDirect RDMA for all but small messages.
export UCX_IB_GPU_DIRECT_RDMA=yes UCX_RNDV_SCHEME=put_zcopy UCX_RNDV_THRESH=16384 UCX_MEMTYPE_CACHE=n
# NCCL's ranks find each other over InfiniBand.
export NCCL_SOCKET_IFNAME=ib0

exec "${@:2}"
