# The same problem for one network, with about as many parameters as the 64 have: 16,741 against 16,448.
extends: multiscale.yaml
name: lone
split: {x: 1, y: 1}
net: {hidden: [90, 90, 90], basis: sine, frequency: 30}
training:
  phases: [{optimizer: adam, steps: 3400, learning_rate: 3e-3, final_learning_rate: 1e-4, surgery: norm-pcgrad}]
sampling: {interior: 8192}
