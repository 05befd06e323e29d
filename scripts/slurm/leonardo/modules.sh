# shellcheck shell=bash
# Untried on the machine: check the names with "module avail".
module purge
module load gcc/12.2.0 cuda/12.3 openmpi/4.1.6--gcc--12.2.0-cuda-12.2 hdf5/1.14.3--gcc--12.2.0-spack0.22 cmake/3.27.9
module load python/3.11.7 # for the table of scaling
