trefoil_layer(dirac USES gauge)
