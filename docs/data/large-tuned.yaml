version: 1

lattice:
  size: [48, 48, 48, 48]
  ranks: auto
  theta: [0, 0, 0, 1]
  self_halo: []

action:
  gauge: {type: iwasaki, beta: 1.726}
  quarks:
    light: {kappa: 0.1400645, csw: 1.74, mu: 0.00072}
    heavy: {kappa: 0.1400645, csw: 1.74, mu_sigma: 0.1408, mu_delta: 0.1521, rational: {degree: 9, range: [0.00012, 4.8], floor: 1.1e-05}}
  monomials:
    - {type: det, name: light_det, quark: light, rho: 0.36, level: 1, solver: {tolerance: {force: 2.4e-07, action: 1.4e-10}}}
    - {type: ratio, name: light_ratio, quark: light, rho: [0.06, 0.36], level: 1, solver: {tolerance: {force: 4.0e-08, action: 1.4e-10}}}
    - {type: ratio, name: light_ratio_2, quark: light, rho: [0.0051, 0.06], level: 1, solver: {tolerance: {force: 3.5e-08, action: 1.4e-10}, method: multigrid}}
    - {type: ratio, name: light_ratio_3, quark: light, rho: [0.00042, 0.0051], level: 1, solver: {tolerance: {force: 3.1e-08, action: 1.4e-10}, method: multigrid}}
    - {type: ratio, name: light_ratio_4, quark: light, rho: [0, 0.00042], level: 1, solver: {tolerance: {force: 1.2e-08, action: 1.4e-10}, method: multigrid}}
    - {type: rational, name: heavy_rational, quark: heavy, poles: [0, 4], polynomial: [0.00012, 3.8], level: 1, solver: {tolerance: {force: 3.5e-05}}}
    - {type: rational, name: heavy_rational_2, quark: heavy, poles: [5, 8], polynomial: [0.00012, 3.8], level: 1, solver: {tolerance: {force: 0.0021, action: 1.4e-10}}}
    - {type: correction, name: heavy_correction, quark: heavy, level: 0, solver: {tolerance: {action: 1.4e-10}}}

integrator:
  length: 1
  levels:
    - {scheme: abadaba, steps: 1}
    - {scheme: taperedfg, steps: 25}

solver:
  tolerance: {force: 1.0e-08, action: 3.16227766016838e-11}
  relative: true
  max_iterations: 100000
  method: auto
  precision: auto
  shortcuts: true

run:
  trajectories: 1
  start: {file: "cA211-24x48.ildg", tile: true}
  seed: 20261226
  generator: philox
  first_trajectory: 0
  thermalise: 0
  save_every: 0
  save_precision: 64
  checkpoint_every: 1
  wall_time: auto
  ensemble: trefoil
  out_of_range: warn

monitor:
  {}
