trefoil_layer(hmc USES solvers LIBRARIES Boost::headers)
