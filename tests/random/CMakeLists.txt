trefoil_tests(random trefoil_random reference)
