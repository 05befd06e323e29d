trefoil_layer(lattice USES platform)
