lattice:
  size: [24, 24, 24, 48]
action:
  kappa: 0.1400645
  csw: 1.74
  quarks:
    light: {mu: 0.0053}
    heavy: {mu_sigma: 0.1408, mu_delta: 0.1521, rational: {degree: 11, range: [1.1e-5, 3.8]}}
solver: {method: multigrid, tolerance: {action: 1.0e-9}}
monitor:
  reweighting: {name: up, to: {light: {kappa: 0.14007}, heavy: {kappa: 0.14007}}, samples: 12}
  mesons:
    - {name: pion, quarks: [light, light], samples: 12}
  low_modes: {quark: {kappa: 0.1400645, csw: 1.74, mu: 0.00072}, count: 8}
