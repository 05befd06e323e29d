find_package(Eigen3 REQUIRED NO_MODULE)

trefoil_layer(solvers USES dirac LIBRARIES Eigen3::Eigen)
