trefoil_layer(bench USES solvers io)
