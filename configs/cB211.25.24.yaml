# yaml-language-server: $schema=input.schema.json
# ETMC's ensemble cB211.25.24: a = 0.080 fm, M_pi = 260 MeV.
# The bare parameters are ETMC's. The split is that of cB211.072.64, with CG and fewer steps. It is untested:
# start from it with `trefoil tune`.

lattice:
  size: [24, 24, 24, 48]

action:
  gauge: {type: iwasaki, beta: 1.778}
  quarks:
    light: {kappa: 0.1394267, csw: 1.69, mu: 0.0025}
    heavy: {kappa: 0.1394267, csw: 1.69, mu_sigma: 0.1246864, mu_delta: 0.1315052,
            rational: {degree: 10, range: [3.44e-5, 4.3]}}
  monomials:
    - {type: det, quark: light, rho: 0.14, level: 1}
    - {type: ratio, quark: light, rho: [0.016, 0.14], level: 2}
    - {type: ratio, quark: light, rho: [0.0018, 0.016], level: 3}
    - {type: ratio, quark: light, rho: [0, 0.0018], level: 3}
    - {type: rational, quark: heavy, poles: [0, 4], level: 1}
    - {type: rational, quark: heavy, poles: [5, 6], level: 2, polynomial: [7.0e-5, 3.8], solver: {tolerance: {force: 4.0e-4}}}
    - {type: rational, quark: heavy, poles: [7, 9], level: 3, polynomial: [7.0e-5, 3.8], solver: {tolerance: {force: 4.0e-3}}}
    - {type: correction, quark: heavy, level: 1}

integrator:
  length: 1.0
  levels:
    - {scheme: 2mnfg, steps: 1}
    - {scheme: 2mnfg, steps: 1}
    - {scheme: 2mnfg, steps: 1}
    - {scheme: 2mnfg, steps: 9}

run:
  trajectories: 3000
  start: hot  # better, a field of a nearby ensemble: see "Thermalising" in docs/input.md
  seed: 2112524
  thermalise: 50
  save_every: 2
  ensemble: cB211.25.24

monitor:
  forces: {every: 1}
  spectrum: {every: 10}
  reversibility: {every: 100}
  correlators: {every: 1, quark: light}
  flow: {every: 10}
