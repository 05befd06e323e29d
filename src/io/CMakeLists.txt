trefoil_layer(io USES lattice)
