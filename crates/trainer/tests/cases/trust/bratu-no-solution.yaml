# There is no solution past 3.5138.
coordinates: [x]
domain: {box: {x: [0, 1]}}
equations: ["u_xx + 3.52*exp(u) = 0"]
boundary:
  - {condition: u = 0}
