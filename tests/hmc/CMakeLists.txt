trefoil_tests(hmc trefoil_hmc reference)
