name: swing
time:
  t:
  - 0
  - 2
split:
  t: 2
equations:
- u_tt = -u
initial:
- u = 0
- u_t = 1
net:
  hidden:
  - 4
sampling:
  interior: 32
training:
  phases:
  - optimizer: adam
    steps: 4000
  - optimizer: ssbroyden
    steps: 300
