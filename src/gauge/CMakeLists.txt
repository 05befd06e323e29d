trefoil_layer(gauge USES lattice random)
