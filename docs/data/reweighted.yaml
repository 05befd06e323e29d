lattice: {size: [2, 2, 4, 8]}
action:
  gauge: {type: iwasaki, beta: 2.0}
  kappa: 0.135
  csw: 1.6
  quarks:
    light: {mu: 0.3}
    heavy: {mu_sigma: 0.8, mu_delta: 0.3, rational: {degree: 4, range: [0.02, 4.5]}}
  monomials:
    - {type: det, quark: light, level: 1}
    - {type: rational, quark: heavy, level: 1}
    - {type: correction, quark: heavy}
integrator:
  levels: [{scheme: 2mn, steps: 2}, {scheme: 2mn, steps: 5}]
solver: {tolerance: {force: 1.0e-6, action: 1.0e-9}}
run: {start: hot, seed: 1, thermalise: 10, trajectories: 2000, save_every: 0, checkpoint_every: 100}
monitor:
  reweighting: {every: 2, name: up, to: {light: {kappa: 0.139}, heavy: {kappa: 0.139}}, samples: 6, steps: 2}
  correlators:
    - {every: 2}
    - {every: 2, name: up, quark: {kappa: 0.139, csw: 1.6, mu: 0.3}}
