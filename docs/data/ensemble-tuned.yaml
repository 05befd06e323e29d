version: 1

lattice:
  size: [24, 24, 24, 48]
  ranks: auto
  theta: [0, 0, 0, 1]
  self_halo: []

action:
  gauge: {type: iwasaki, beta: 1.726}
  quarks:
    light: {kappa: 0.1400645, csw: 1.74, mu: 0.0053}
    heavy: {kappa: 0.1400645, csw: 1.74, mu_sigma: 0.1408, mu_delta: 0.1521, rational: {degree: 8, range: [0.00012, 4.8], floor: 1.1e-05}}
  monomials:
    - {type: det, name: light_det, quark: light, rho: 0.47, level: 1, solver: {tolerance: {force: 1.6e-06, action: 1.1e-09}}}
    - {type: ratio, name: light_ratio, quark: light, rho: [0.085, 0.47], level: 1, solver: {tolerance: {force: 1.6e-07, action: 1.1e-09}}}
    - {type: ratio, name: light_ratio_2, quark: light, rho: [0.013, 0.085], level: 1, solver: {tolerance: {force: 2.4e-07, action: 1.1e-09}, method: multigrid}}
    - {type: ratio, name: light_ratio_3, quark: light, rho: [0, 0.013], level: 1, solver: {tolerance: {force: 1.1e-07, action: 1.1e-09}, method: multigrid}}
    - {type: rational, name: heavy_rational, quark: heavy, poles: [0, 4], polynomial: [0.00013, 3.8], level: 1, solver: {tolerance: {force: 0.00016}}}
    - {type: rational, name: heavy_rational_2, quark: heavy, poles: [5, 7], polynomial: [0.00013, 3.8], level: 1, solver: {tolerance: {force: 0.0042, action: 1.1e-09}}}
    - {type: correction, name: heavy_correction, quark: heavy, level: 0, solver: {tolerance: {action: 1.1e-09}}}

integrator:
  length: 1
  levels:
    - {scheme: 2mnfg, steps: 2, lambda: 0.16666666666666666}
    - {scheme: taperedfg, steps: 15}

solver:
  tolerance: {force: 2.5e-07, action: 3.16227766016838e-11}
  relative: true
  max_iterations: 100000
  method: auto
  precision: auto
  shortcuts: true

run:
  trajectories: 1
  start: {file: "cA211-24x48.ildg", tile: false}
  seed: 991
  generator: philox
  first_trajectory: 0
  thermalise: 0
  save_every: 0
  save_precision: 64
  checkpoint_every: 1
  wall_time: auto
  ensemble: trefoil
  out_of_range: stop

monitor:
  {}
