trefoil_layer(run USES results)
