lattice: {size: [2, 2, 2, 4]}
action:
  gauge: {type: iwasaki, beta: 2.0}
  kappa: 0.1
  csw: 1.2
  quarks:
    light: {mu: 1.5}
    heavy: {mu_sigma: 3, mu_delta: 0.5, rational: {degree: 3, range: [0.2, 3.5]}}
  monomials:
    - {type: det, quark: light, rho: 0.4, level: 0}
    - {type: ratio, quark: light, rho: [0, 0.4], level: 1}
    - {type: rational, quark: heavy, level: 1, polynomial: [0.3, 3.5], solver: {precision: double, tolerance: {force: 1e-2}}}
    - {type: correction, quark: heavy}
integrator: {length: 0.2, levels: [{scheme: abadaba, steps: 1}, {scheme: taperedfg, steps: 7}]}
solver: {tolerance: {force: 1e-11, action: 1e-12}}
run: {trajectories: 3, thermalise: 1, save_every: 2, series: a}
monitor:
  correlators: [{every: 2}, {every: 2, name: up, quark: {kappa: 0.101, csw: 1.2, mu: 1.5}}]
  reweighting: {every: 2, to: {light: {kappa: 0.101}, heavy: {kappa: 0.101}}, samples: 2}
  mesons: {every: 2, quarks: [light, heavy]}
  low_modes: {every: 2, quark: light, count: 2}
  polyakov: {every: 1}
