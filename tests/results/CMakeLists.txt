trefoil_tests(results trefoil_run)
