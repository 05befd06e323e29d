# Gives every key a value that is not its default. Written for the tests; it is no sensible run.
version: 1
lattice: {size: [4, 6, 8, 12], ranks: [1, 1, 2, 3], theta: [0.25, -0.5, 0.75, 0], self_halo: [x, t]}
action:
  gauge: {c1: -0.2, beta: 2.5, anisotropy: 0.125, level: 1}
  quarks:
    light: &light {kappa: 0.13, mu: 0.01}
    heavier: {<<: *light, mu: 0.2}
    strange: {kappa: 0.12, csw: 1.5, rational: {degree: 3, range: [1e-2, 3]}}
    heavy: {kappa: 0.14, csw: 1.7, mu_sigma: 0.3, mu_delta: 0.1, rational: {degree: 5, range: [1e-3, 4]}}
  monomials:
    - {type: det, quark: heavier, rho: 0.5, level: 0}
    - {type: ratio, name: split, quark: [light, heavier], rho: [0, 0.5], level: 2, solver: {method: multigrid}}
    - {type: rational, quark: strange, level: 3}
    - {type: rational, quark: heavy, poles: [0, 1], level: 3, trace_log: false}
    - {type: rational, quark: heavy, poles: [2, 4], level: 4, trace_log: true, solver: {tolerance: {force: 1e-6}}}
    - {type: correction, quark: heavy, level: 2, solver: {precision: auto, shortcuts: true}}
  incomplete: true
integrator:
  length: 0.5
  levels:
    - {scheme: leapfrog, steps: 1}
    - {scheme: 2mn, steps: 2, lambda: 0.2}
    - {scheme: 2mnfg, steps: 3}
    - {scheme: 2mnposition, steps: 4}
    - {scheme: omf4, steps: 5}
solver:
  tolerance: {force: 1e-9, action: 1e-12}
  relative: false
  max_iterations: 777
  method: cg
  precision: single
  shortcuts: false
  multigrid: {blocks: [[2, 2, 2, 2], [1, 1, 2, 2]], vectors: [8, 16], coarse_mu_factor: 20}
run:
  trajectories: 50
  start: {file: "fields/a b: #1.ildg", tile: true}
  seed: 99
  generator: ranlux
  ranlux_level: 2
  ranlux_grid: [1, 2, 1, 2]
  first_trajectory: 100
  thermalise: 110
  save_every: 3
  save_precision: 32
  checkpoint_every: 4
  wall_time: 1-02:03:04
  ensemble: etmc/cA211.53.24
  series: r1
  out_of_range: warn
monitor:
  forces: {every: 2}
  spectrum: {every: 3, series: [{quark: heavy, file_number: 7}, {quark: strange, file_number: 9, every: 4}]}
  reversibility: {every: 5}
  correlators: {every: 6, quark: heavier, samples: 2, all_time_slices: true, solver: {max_iterations: 55}}
  pion_norm: {every: 7, quark: {kappa: 0.11, csw: 1, mu: 0.4}, before_correlators: true, solver: {relative: true}}
  flow: {every: 8, step: 0.05, max_time: 2}
  polyakov: [{every: 9, direction: z}, {every: 10}]
  oriented_plaquettes: {every: 11}
