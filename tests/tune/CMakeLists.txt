trefoil_tests(tune trefoil_tune)
