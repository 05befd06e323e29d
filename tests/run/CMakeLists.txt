trefoil_tests(run trefoil_run)
