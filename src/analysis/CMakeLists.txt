trefoil_layer(analysis USES run)
