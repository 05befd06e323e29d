# yaml-language-server: $schema=input.schema.json
# ETMC's ensemble cA211.53.24: a = 0.091 fm, M_pi = 360 MeV.
# The bare parameters are ETMC's. The split and the steps lie between those of two ETMC runs at this beta;
# they have run for single trajectories (docs/correctness.md), but their acceptance is untested.
# Once the chain is in equilibrium, `trefoil tune` finds a far cheaper plan (docs/performance.md).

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
    - {type: rational, quark: heavy, poles: [4, 6], level: 2, polynomial: [1.0e-4, 3.9], solver: {tolerance: {force: 4.0e-4}}}
    - {type: rational, quark: heavy, poles: [7, 9], level: 3, polynomial: [1.0e-4, 3.9], solver: {tolerance: {force: 4.0e-3}}}
    - {type: correction, quark: heavy, level: 1}

integrator:
  length: 1.0
  levels:
    - {scheme: 2mn, steps: 1, lambda: 0.19}
    - {scheme: 2mn, steps: 1, lambda: 0.2}
    - {scheme: 2mn, steps: 1, lambda: 0.2}
    - {scheme: 2mn, steps: 12, lambda: 0.21}

run:
  trajectories: 3000
  start: hot  # better, a field of a nearby ensemble: see "Thermalising" in docs/input.md
  seed: 2115324
  thermalise: 50
  save_every: 2
  ensemble: cA211.53.24

monitor:
  forces: {every: 1}
  spectrum: {every: 10}
  reversibility: {every: 100}
  correlators: {every: 1, quark: light}
  flow: {every: 10}
