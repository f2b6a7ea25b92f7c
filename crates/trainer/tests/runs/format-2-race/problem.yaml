name: decay
time:
  t:
  - 0
  - 1
unknowns:
  k:
    start: 2
    min: 0
equations:
- u_t = -k*u
initial:
- u = 1
data:
  file: files/0-u.csv
net:
  hidden:
  - 4
