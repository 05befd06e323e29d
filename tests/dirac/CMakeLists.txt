trefoil_tests(dirac trefoil_dirac reference)
