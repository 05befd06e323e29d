lattice: {size: [2, 2, 4, 4]}
action: {gauge: {type: wilson, beta: 5.7}}
integrator: {levels: [{steps: 10}]}
run: {trajectories: 3, generator: ranlux, ranlux_grid: [1, 1, 2, 2], thermalise: 1, save_every: 2, save_precision: 32}
monitor: {polyakov: {every: 1}}
