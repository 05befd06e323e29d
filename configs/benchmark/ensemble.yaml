# yaml-language-server: $schema=../input.schema.json
# cA211.53.24 in production: whole trajectories. The plan is what release 0.1's `tune --scale-to` found on
# 12^3 x 24, with multigrid added by hand.

lattice:
  size: [24, 24, 24, 48]

action:
  gauge: {type: iwasaki, beta: 1.726}
  quarks:
    light: {kappa: 0.1400645, csw: 1.74, mu: 0.0053}
    heavy: {kappa: 0.1400645, csw: 1.74, mu_sigma: 0.1408, mu_delta: 0.1521,
            rational: {degree: 11, range: [1.1e-5, 3.8]}}
  monomials:
    - {type: det, quark: light, rho: 0.34, level: 1, solver: {tolerance: {force: 1.7e-6}}}
    - {type: ratio, quark: light, rho: [0.033, 0.34], level: 1, solver: {tolerance: {force: 1.4e-7}}}
    - {type: ratio, quark: light, rho: [0.014, 0.033], level: 2, solver: {method: multigrid, tolerance: {force: 2.9e-7}}}
    - {type: ratio, quark: light, rho: [0.0044, 0.014], level: 2, solver: {method: multigrid, tolerance: {force: 2.4e-7}}}
    - {type: ratio, quark: light, rho: [0, 0.0044], level: 2, solver: {method: multigrid, tolerance: {force: 3.7e-7}}}
    - {type: rational, quark: heavy, poles: [0, 5], level: 1, solver: {tolerance: {force: 8.9e-7}}}
    - {type: rational, quark: heavy, poles: [6, 10], level: 2, solver: {tolerance: {force: 2.1e-6}}}
    - {type: correction, quark: heavy, level: 0}

integrator:
  length: 1
  levels:
    - {scheme: 2mn, steps: 7, lambda: 0.2}
    - {scheme: 2mnfg, steps: 1}
    - {scheme: 2mn, steps: 8, lambda: 0.19}

solver:
  tolerance: {force: 2.5e-7, action: 3.16227766016838e-11}

run:
  trajectories: 1
  start: {file: cA211-24x48.ildg}
  seed: 991
  save_every: 0
