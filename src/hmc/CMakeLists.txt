find_package(Boost REQUIRED NO_MODULE)

trefoil_layer(hmc USES solvers LIBRARIES Boost::headers)
