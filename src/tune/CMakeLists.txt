trefoil_layer(tune USES analysis run)
