# The theory of nf211-heavy.output.data. The steps are coarse, so that the accept step has work to do.
lattice: {size: [4, 4, 4, 4]}
action:
  gauge: {type: iwasaki, beta: 2.0}
  quarks:
    light: {kappa: 0.135, csw: 1.6, mu: 0.555555555555556}
    heavy: {kappa: 0.135, csw: 1.6, mu_sigma: 0.925925925925926, mu_delta: 0.37037037037037,
            rational: {degree: 3, range: [0.05, 3.6]}}
  monomials:
    - {type: det, quark: light, level: 1}
    - {type: rational, quark: heavy, level: 1}
    - {type: correction, quark: heavy}
integrator: {levels: [{scheme: 2mn, steps: 1}, {scheme: 2mn, steps: 7}]}
solver: {tolerance: {force: 1.0e-3, action: 1.0e-6}}
run: {start: {file: nf211-heavy.ildg}, seed: 1, save_every: 0, checkpoint_every: 0}
