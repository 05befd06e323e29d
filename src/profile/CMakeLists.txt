trefoil_layer(profile USES base)
