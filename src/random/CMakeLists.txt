trefoil_layer(random USES lattice)
