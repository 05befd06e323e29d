#!/bin/bash
# Any cluster. Give the partition, nodes, ranks and GPUs as options of chain or scaling, or copy this folder
# and add them here. Ask for GPUs by the node (--gres=gpu:4 --ntasks-per-node=4): --gpus-per-task hides the
# ranks' GPUs from each other, which can rule out peer copies.
#SBATCH --time=24:00:00
set -e

# shellcheck source=/dev/null
source "$1/modules.sh"

exec "${@:2}"
