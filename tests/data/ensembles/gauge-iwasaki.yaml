# The theory of gauge-iwasaki.output.data. The steps are coarse, so that the accept step has work to do.
lattice: {size: [4, 4, 4, 4]}
action: {gauge: {type: iwasaki, beta: 2.6}}
integrator: {levels: [{scheme: 2mn, steps: 7}]}
run: {start: {file: gauge-iwasaki.ildg}, seed: 1, save_every: 0, checkpoint_every: 0}
