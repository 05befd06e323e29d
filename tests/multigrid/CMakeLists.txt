trefoil_tests(multigrid trefoil_run reference)
