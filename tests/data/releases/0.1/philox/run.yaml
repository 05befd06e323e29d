lattice: {size: [2, 2, 2, 4]}
action:
  gauge: {type: iwasaki, beta: 2.0}
  quarks:
    light: {kappa: 0.1, csw: 1.2, mu: 1.5}
    heavy: {kappa: 0.1, csw: 1.2, mu_sigma: 3, mu_delta: 0.5, rational: {degree: 3, range: [0.2, 3.5]}}
  monomials:
    - {type: det, quark: light, rho: 0.4, level: 1}
    - {type: ratio, quark: light, rho: [0, 0.4], level: 1}
    - {type: rational, quark: heavy, level: 1}
    - {type: correction, quark: heavy}
integrator: {length: 0.2, levels: [{steps: 2}, {steps: 2}]}
solver: {tolerance: {force: 1e-11, action: 1e-12}}
run: {trajectories: 3, thermalise: 1, save_every: 2}
monitor:
  forces: {every: 2}
  spectrum: {every: 2}
  reversibility: {every: 2}
  correlators: {every: 2}
  pion_norm: {every: 2}
  flow: {every: 2, step: 0.05, max_time: 0.1}
  polyakov: {every: 1}
  oriented_plaquettes: {every: 1}
