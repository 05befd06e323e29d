#!/bin/bash -l
# Leonardo Booster: four A100 and four HDR100 ports to a node. Submit it through chain or scaling, whose
# options override these lines. Above 64 nodes, add --qos=boost_qos_bprod. Untried on the machine.
#SBATCH --partition=boost_usr_prod
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --gres=gpu:4
#SBATCH --mem=494000
#SBATCH --exclusive
#SBATCH --time=24:00:00
set -e

# shellcheck source=/dev/null
source "$1/modules.sh"

# Each rank has four cores (see bind). Open MPI must use UCX, or fail, and not fall back on a slow network.
export OMP_NUM_THREADS=4 OMPI_MCA_pml=ucx UCX_MEMTYPE_CACHE=n

exec "${@:2}"
