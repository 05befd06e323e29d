trefoil_layer(results USES config io LIBRARIES ZLIB::ZLIB)

set(back_ends cpu)
if(TREFOIL_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  string(APPEND back_ends ", cuda ${CUDAToolkit_VERSION} (architectures ${architectures})")
endif()
set(libraries ${TREFOIL_IO_LIBRARIES})
foreach(package fmt spdlog yaml-cpp CLI11)
  list(APPEND libraries "${package} ${${package}_VERSION}")
endforeach()
if(TREFOIL_MPI)
  list(APPEND libraries "MPI ${MPI_CXX_VERSION}")
else()
  list(APPEND libraries "no MPI")
endif()
if(trefoil_has_nccl)
  list(APPEND libraries NCCL)
endif()
list(JOIN libraries ", " libraries)

set(facts ${CMAKE_CURRENT_BINARY_DIR}/facts/build_facts.h)
add_custom_target(
  trefoil_build_facts
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${facts} -DVERSION=${PROJECT_VERSION}
          -DBACK_ENDS=${back_ends} "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
          -DLIBRARIES=${libraries} -P ${CMAKE_CURRENT_SOURCE_DIR}/build_facts.cmake
  BYPRODUCTS ${facts}
  COMMENT "Noting the commit"
  VERBATIM)
add_dependencies(trefoil_results trefoil_build_facts)
set_source_files_properties(version.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/facts
                                                   SKIP_UNITY_BUILD_INCLUSION ON)
