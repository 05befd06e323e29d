trefoil_layer(solvers USES dirac random)
