# yaml-language-server: $schema=../input.schema.json
# Production, cut short: a quarter of a trajectory of cA211.53.24.
# scripts/make-start-field makes the start field.

lattice:
  size: [24, 24, 24, 48]

action:
  gauge: {type: iwasaki, beta: 1.726}
  quarks:
    light: {kappa: 0.1400645, csw: 1.74, mu: 0.0053}
    heavy: {kappa: 0.1400645, csw: 1.74, mu_sigma: 0.1408, mu_delta: 0.1521,
            rational: {degree: 10, range: [4.7e-5, 4.7]}}
  monomials:
    - {type: det, quark: light, rho: 0.1, level: 1}
    - {type: ratio, quark: light, rho: [0.01, 0.1], level: 2}
    - {type: ratio, quark: light, rho: [0, 0.01], level: 3}
    - {type: rational, quark: heavy, poles: [0, 3], level: 1}
    - {type: rational, quark: heavy, poles: [4, 6], level: 2}
    - {type: rational, quark: heavy, poles: [7, 9], level: 3}
    - {type: correction, quark: heavy, level: 1}

integrator:
  length: 0.25
  levels:
    - {scheme: 2mn, steps: 1, lambda: 0.19}
    - {scheme: 2mn, steps: 1, lambda: 0.2}
    - {scheme: 2mn, steps: 1, lambda: 0.2}
    - {scheme: 2mn, steps: 3, lambda: 0.21}

solver:
  tolerance: {force: 1.0e-8, action: 3.16227766016838e-11}  # 1e-16 and 1e-21, squared

run:
  trajectories: 1
  start: {file: cA211-12x24.ildg, tile: true}
  seed: 20261225
  ranlux_level: 2  # counts with --set run.generator=ranlux, which gives tmLQCD's trajectory
  save_every: 0
  out_of_range: warn
