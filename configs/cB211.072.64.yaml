# yaml-language-server: $schema=input.schema.json
# ETMC's ensemble cB211.072.64, at the physical point: a = 0.080 fm, M_pi = 140 MeV.
# The bare parameters, the split and the steps are those of ETMC's production run on 32 A100, whose fields have
# a plaquette near 0.5543. The polynomial forces are ours. trefoil has not run it at this size.

lattice:
  size: [64, 64, 64, 128]

action:
  gauge: {type: iwasaki, beta: 1.778}
  quarks:
    light: {kappa: 0.1394267, csw: 1.69, mu: 0.00072}
    heavy: {kappa: 0.1394267, csw: 1.69, mu_sigma: 0.1246864, mu_delta: 0.1315052,
            rational: {degree: 10, range: [3.44e-5, 4.3]}}
  monomials:
    - {type: det, quark: light, rho: 0.14, level: 1}
    - {type: ratio, quark: light, rho: [0.016, 0.14], level: 2}
    - {type: ratio, quark: light, rho: [0.0018, 0.016], level: 3, solver: {method: multigrid, tolerance: {force: 1.0e-9}}}
    - {type: ratio, quark: light, rho: [0, 0.0018], level: 3, solver: {method: multigrid, tolerance: {force: 1.0e-9}}}
    - {type: rational, quark: heavy, poles: [0, 4], level: 1}
    - {type: rational, quark: heavy, poles: [5, 6], level: 2, polynomial: [7.0e-5, 3.8], solver: {tolerance: {force: 6.0e-5}}}
    - {type: rational, quark: heavy, poles: [7, 9], level: 3, polynomial: [7.0e-5, 3.8], solver: {tolerance: {force: 6.0e-4}}}
    - {type: correction, quark: heavy, level: 1}

integrator:
  length: 1.0
  levels:
    - {scheme: 2mnfg, steps: 1}
    - {scheme: 2mnfg, steps: 1}
    - {scheme: 2mnfg, steps: 1}
    - {scheme: 2mnfg, steps: 15}

run:
  trajectories: 3000
  start: hot  # better, a field of a nearby ensemble: see "Thermalising" in docs/input.md
  seed: 21107264
  thermalise: 50
  save_every: 2
  ensemble: cB211.072.64

monitor:
  forces: {every: 1}
  spectrum: {every: 10}
  reversibility: {every: 100}
  correlators: {every: 1, quark: light, solver: {method: multigrid}}
  flow: {every: 10}
