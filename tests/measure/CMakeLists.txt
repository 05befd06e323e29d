trefoil_tests(measure trefoil_measure reference Eigen3::Eigen)
trefoil_tests_on_ranks(measure 4)
