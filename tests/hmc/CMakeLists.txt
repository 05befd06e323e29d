trefoil_tests(hmc trefoil_config reference)
