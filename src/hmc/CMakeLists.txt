trefoil_layer(hmc USES solvers)
