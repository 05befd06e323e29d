# shellcheck shell=bash
# Untried on the machine: check the names with "module spider".
module --force purge
module load Stages/2025 GCC OpenMPI CUDA MPI-settings/CUDA HDF5 CMake
