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
    - {type: rational, quark: heavy, poles: [4, 6], level: 2}
    - {type: rational, quark: heavy, poles: [7, 9], level: 3}
    - {type: correction, quark: heavy}
integrator:
  levels:
    - {scheme: 2mn, steps: 1}
    - {scheme: 2mn, steps: 1}
    - {scheme: 2mn, steps: 1}
    - {scheme: 2mn, steps: 12}
run:
  seed: 7  # a comment
  wall_time: "24:00:00"
monitor:
  spectrum: {every: 10}
  correlators: {every: 1, quark: light}
