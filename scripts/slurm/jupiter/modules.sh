# shellcheck shell=bash
# Untried on the machine: check the names with "module spider".
module --force purge
module load Stages/2025 GCC OpenMPI CUDA MPI-settings/CUDA HDF5 CMake
module load NCCL || echo "going on without NCCL" >&2
export CUDAARCHS=90-real
