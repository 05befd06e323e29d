trefoil_tests(gauge trefoil_gauge reference)
trefoil_tests_on_ranks(gauge 4)
