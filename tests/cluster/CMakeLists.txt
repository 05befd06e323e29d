trefoil_tests(cluster trefoil_lattice)

# With three ranks a direction's two neighbours differ; with four, two directions are split.
if(TREFOIL_MPI)
  foreach(ranks 3 4)
    add_test(NAME HaloChannel.On${ranks}Ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                                      $<TARGET_FILE:test_cluster> --gtest_filter=*HaloChannel*)
    set_property(
      TEST HaloChannel.On${ranks}Ranks
      PROPERTY ENVIRONMENT OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
               OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
    set_property(TEST HaloChannel.On${ranks}Ranks PROPERTY FAIL_REGULAR_EXPRESSION "Running 0 tests")
  endforeach()
endif()
