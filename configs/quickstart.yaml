# yaml-language-server: $schema=input.schema.json
# A toy Nf = 2+1+1 ensemble with heavy quarks, small enough for a laptop. docs/input.md explains the keys.

lattice:
  size: [4, 4, 4, 4]  # x, y, z, t

action:
  gauge: {type: iwasaki, beta: 2.0}
  quarks:
    light: {kappa: 0.135, csw: 1.6, mu: 0.3}
    heavy: {kappa: 0.135, csw: 1.6, mu_sigma: 0.8, mu_delta: 0.3, rational: {degree: 5, range: [0.01, 4.5]}}
  monomials:
    - {type: det, quark: light, rho: 0.3, level: 1}
    - {type: ratio, quark: light, rho: [0, 0.3], level: 2}
    - {type: rational, quark: heavy, poles: [0, 4], level: 2}
    - {type: correction, quark: heavy}

integrator:
  length: 1.0
  levels:  # innermost first; the gauge force is on level 0
    - {scheme: 2mn, steps: 1}
    - {scheme: 2mn, steps: 1}
    - {scheme: 2mn, steps: 6}

solver:
  tolerance: {force: 1.0e-6, action: 1.0e-9}

run:
  trajectories: 16
  start: hot
  seed: 1
  thermalise: 6
  save_every: 5
  ensemble: quickstart

monitor:
  forces: {every: 5}
  spectrum: {every: 5}
  reversibility: {every: 100}
  correlators: {every: 1, quark: light}
  flow: {every: 5, step: 0.04, max_time: 1.0}
