trefoil_tests(random trefoil_random reference)
trefoil_tests_on_ranks(random 4)
