trefoil_tests(gauge trefoil_gauge reference)
