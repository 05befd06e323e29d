include(GoogleTest)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC TREFOIL_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(test_support PUBLIC trefoil_communication GTest::gtest PRIVATE yaml-cpp::yaml-cpp)

# trefoil_tests(NAME targets...) makes test_NAME from the sources of the current folder.
function(trefoil_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE test_support ${ARGN})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(test_${name} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1)
endfunction()

# trefoil_tests_on_ranks(NAME RANKS arguments...) also runs test_NAME under the MPI launcher.
function(trefoil_tests_on_ranks name ranks)
  if(NOT TREFOIL_MPI)
    return()
  endif()
  set(test ${name}.On${ranks}Ranks)
  add_test(NAME ${test} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test_${name}>
                                ${ARGN})
  set_property(
    TEST ${test}
    PROPERTY ENVIRONMENT OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
             OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
  # Ranks that yield their core to another test wait twenty times as long for each other.
  set_property(TEST ${test} PROPERTY PROCESSORS ${ranks})
  set_property(TEST ${test} PROPERTY FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
