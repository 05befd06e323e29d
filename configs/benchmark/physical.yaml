# yaml-language-server: $schema=../input.schema.json
# The physical point: one step of the light doublet alone, with two ratios solved by multigrid.
# scripts/make-start-field makes the start field.

lattice:
  size: [24, 24, 24, 48]

action:
  gauge: {type: iwasaki, beta: 1.726}
  quarks:
    light: {kappa: 0.1400645, csw: 1.74, mu: 0.00072}
  monomials:
    - {type: det, quark: light, rho: 0.1, level: 1}
    - {type: ratio, quark: light, rho: [0.01, 0.1], level: 2}
    - {type: ratio, quark: light, rho: [0.0012, 0.01], level: 3, solver: {method: multigrid, tolerance: {force: 1.0e-9}}}
    - {type: ratio, quark: light, rho: [0, 0.0012], level: 3, solver: {method: multigrid, tolerance: {force: 1.0e-9}}}

integrator:
  length: 0.08
  levels:
    - {scheme: 2mn, steps: 1, lambda: 0.19}
    - {scheme: 2mn, steps: 1, lambda: 0.2}
    - {scheme: 2mn, steps: 1, lambda: 0.2}
    - {scheme: 2mn, steps: 1, lambda: 0.21}

solver:
  tolerance: {force: 1.0e-8, action: 3.16227766016838e-11}  # 1e-16 and 1e-21, squared

run:
  trajectories: 1
  start: {file: cA211-12x24.ildg, tile: true}
  seed: 20261225
  ranlux_level: 2  # counts with --set run.generator=ranlux, which gives tmLQCD's trajectory
  save_every: 0
  out_of_range: warn
