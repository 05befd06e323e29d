trefoil_layer(measure USES hmc LIBRARIES Eigen3::Eigen)
