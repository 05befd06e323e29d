trefoil_layer(run USES config io)
