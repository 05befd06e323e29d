# Finds every library, and names all that are missing at once.

set(missing "")

# need(PACKAGE HINT [find_package arguments...])
macro(need package hint)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    string(APPEND missing "  ${package} (${hint})\n")
  endif()
endmacro()

need(OpenMP "comes with GCC" COMPONENTS CXX)
need(fmt libfmt-dev)
need(spdlog libspdlog-dev)
need(yaml-cpp libyaml-cpp-dev)
need(CLI11 libcli11-dev)
need(nlohmann_json nlohmann-json3-dev)
need(pugixml libpugixml-dev)
need(BoostHeaders libboost-dev)
need(ZLIB zlib1g-dev)
need(HDF5 "libhdf5-dev, 1.10.7 or later" 1.10.7 COMPONENTS C)
need(Eigen3 libeigen3-dev NO_MODULE)
need(Random123 librandom123-dev)
if(TREFOIL_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  need(MPI "libopenmpi-dev, or pass -DTREFOIL_MPI=OFF" COMPONENTS CXX)
endif()
if(TREFOIL_TESTS)
  need(GTest "libgtest-dev, or pass -DTREFOIL_TESTS=OFF")
endif()

if(missing)
  message(FATAL_ERROR "These libraries were not found (in brackets, Debian's package):\n${missing}"
                      "Install them, load their modules, or add their prefixes to CMAKE_PREFIX_PATH. "
                      "scripts/build --fetch-libraries downloads all but HDF5 and MPI. See docs/install.md.")
endif()

# Only NCCL's header is needed: a job loads the library if it is there.
set(trefoil_has_nccl OFF)
if(TREFOIL_CUDA AND TREFOIL_NCCL)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ENV NCCL_HOME ENV CPATH ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include)
  if(NCCL_INCLUDE_DIR)
    set(trefoil_has_nccl ON)
  else()
    message(STATUS "Building without NCCL, so MPI carries all that leaves a node. NCCL_HOME can name it.")
  endif()
endif()

# yaml-cpp put its target in a namespace with version 0.8.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# From fmt 12.2 on, fmt/core.h declares fmt::format only on request.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()
