trefoil_layer(measure USES hmc)
