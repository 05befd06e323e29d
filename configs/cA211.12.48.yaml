# yaml-language-server: $schema=input.schema.json
# ETMC's ensemble cA211.12.48: a = 0.091 fm, M_pi = 174 MeV.
# The bare parameters are ETMC's. The split is that of an ETMC run on 24^3 x 48 at this beta and a mu = 0.0009,
# with twice its steps. It is untested on this lattice: start from it with `trefoil tune`.

lattice:
  size: [48, 48, 48, 96]

action:
  gauge: {type: iwasaki, beta: 1.726}
  quarks:
    light: {kappa: 0.140065, csw: 1.74, mu: 0.0012}
    heavy: {kappa: 0.140065, csw: 1.74, mu_sigma: 0.1408, mu_delta: 0.1521,
            rational: {degree: 10, range: [4.7e-5, 4.7]}}
  monomials:
    - {type: det, quark: light, rho: 0.08, level: 0}
    - {type: ratio, quark: light, rho: [0.02, 0.08], level: 1}
    - {type: ratio, quark: light, rho: [0.006, 0.02], level: 2}
    - {type: ratio, quark: light, rho: [0.0008, 0.006], level: 3, solver: {method: multigrid, tolerance: {force: 1.0e-9}}}
    - {type: ratio, quark: light, rho: [0, 0.0008], level: 4, solver: {method: multigrid, tolerance: {force: 1.0e-9}}}
    - {type: rational, quark: heavy, poles: [0, 3], level: 1}
    - {type: rational, quark: heavy, poles: [4, 6], level: 2, polynomial: [1.0e-4, 3.9], solver: {tolerance: {force: 1.0e-4}}}
    - {type: rational, quark: heavy, poles: [7, 9], level: 3, polynomial: [1.0e-4, 3.9], solver: {tolerance: {force: 1.0e-3}}}
    - {type: correction, quark: heavy, level: 1}

integrator:
  length: 1.0
  levels:
    - {scheme: 2mn, steps: 1, lambda: 0.185}
    - {scheme: 2mn, steps: 1, lambda: 0.19}
    - {scheme: 2mn, steps: 1, lambda: 0.195}
    - {scheme: 2mn, steps: 1, lambda: 0.2}
    - {scheme: 2mn, steps: 16, lambda: 0.21}

run:
  trajectories: 3000
  start: hot  # better, a field of a nearby ensemble: see "Thermalising" in docs/input.md
  seed: 2111248
  thermalise: 50
  save_every: 2
  ensemble: cA211.12.48

monitor:
  forces: {every: 1}
  spectrum: {every: 10}
  reversibility: {every: 100}
  correlators: {every: 1, quark: light, solver: {method: multigrid}}
  flow: {every: 10}
