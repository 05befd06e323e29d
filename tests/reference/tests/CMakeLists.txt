trefoil_tests(reference reference)
