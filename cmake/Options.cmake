# Build options, languages and compiler flags.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Host logic is not hot and compiles faster at -O1. Kernel sources get -O2 (Layers.cmake).
set(CMAKE_CXX_FLAGS_RELEASE "-O1")

# A unity build compiles a folder as one unit.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# CMake 3.28 and later would scan every file for C++20 modules, and give up unity builds for it.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_program(TREFOIL_NVCC nvcc HINTS ENV CUDA_HOME PATH_SUFFIXES bin)
if(TREFOIL_NVCC OR DEFINED ENV{CUDACXX} OR CMAKE_CUDA_COMPILER)
  set(has_cuda ON)
else()
  set(has_cuda OFF)
endif()
option(TREFOIL_CUDA "Build the CUDA back end" ${has_cuda})
option(TREFOIL_MPI "Build with MPI" ON)
option(TREFOIL_NCCL "Let halos and sums go by NCCL, if its header is found" ON)
option(TREFOIL_TESTS "Build the tests" ON)
option(TREFOIL_WERROR "Treat warnings as errors" OFF)
option(TREFOIL_KERNELS_APART "Compile each kernel source on its own, and at -O2" ON)
mark_as_advanced(TREFOIL_KERNELS_APART)
if(NOT TREFOIL_CUDA)
  message(STATUS "Building the CPU back end only. For CUDA, put nvcc on PATH and pass -DTREFOIL_CUDA=ON.")
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(default_cpu_flags "-mavx2;-mfma")
endif()
set(TREFOIL_CPU_FLAGS "${default_cpu_flags}" CACHE STRING "Instruction set of the host code")

# Contraction is off and the kernels spell out each fused multiply-add, so that
# every variant of a kernel (interior, boundary) rounds alike.
set(host_flags -Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno ${TREFOIL_CPU_FLAGS})
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND host_flags -Wno-subobject-linkage) # takes the included sources for headers
endif()
if(TREFOIL_WERROR)
  list(APPEND host_flags -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>")

if(TREFOIL_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # 90 is also PTX, which the driver compiles for later GPUs.
    set(CMAKE_CUDA_ARCHITECTURES 80-real 90 CACHE STRING "GPU architectures")
  endif()
  if(TREFOIL_NVCC AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER ${TREFOIL_NVCC})
  endif()
  if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
    set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20) # CMake learns it in 3.25.2
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_FLAGS_RELEASE "-O1")
  set(device_flags -fmad=false --expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra)
  if(TREFOIL_WERROR)
    list(APPEND device_flags -Werror=all-warnings)
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${device_flags}>")
endif()
