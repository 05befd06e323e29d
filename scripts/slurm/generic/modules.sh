# shellcheck shell=bash
# Load a C++20 compiler, CUDA, MPI, HDF5 and CMake here.
