trefoil_layer(lattice USES communication keys)
