trefoil_tests(config trefoil_run)
