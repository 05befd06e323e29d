# shellcheck shell=bash
# Untried on the machine: check the names with "module avail". The MPI is built for CUDA 12.2.
module purge
module load gcc/12.2.0 cuda/12.2 openmpi/4.1.6--gcc--12.2.0-cuda-12.2 hdf5/1.14.3--gcc--12.2.0-spack0.22 cmake/3.27.9
module load nccl/2.22.3-1--gcc--12.2.0-cuda-12.2-spack0.22 || echo "going on without NCCL" >&2
module load python/3.11.7 || echo "going on without Python, which only the table of scaling needs" >&2
export CUDAARCHS=80-real
