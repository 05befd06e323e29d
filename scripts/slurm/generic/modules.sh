# shellcheck shell=bash
# Load a C++20 compiler, CUDA, MPI, HDF5 and CMake here, and NCCL if there is one. CUDAARCHS, such as 80-real,
# shortens the build.
