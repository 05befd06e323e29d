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
  mesons:
    - {name: unitary, quarks: [light, heavy], samples: 4, smearing: {}}
