trefoil_layer(config USES measure)
