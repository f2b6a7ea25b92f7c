# Black-Scholes for a call on the geometric mean of five correlated assets, from a quarter of a year before expiry.
coordinates: [x1, x2, x3, x4, x5]
time: {t: [0, 1]}
domain: {box: [[80, 125], [80, 125], [80, 125], [80, 125], [80, 125]]}
parameters:
  r: 0.05
  v: 0.04
  w: v*(1 + 4*0.3)/5
  G: (x1*x2*x3*x4*x5)^0.2
  s: sqrt(w*(t + 0.25))
  F: G*exp((r - v/2 + w/2)*(t + 0.25))
  d1: log(F/100)/s + s/2
  exact: exp(-r*(t + 0.25))*(F*erfc(-d1/sqrt(2)) - 100*erfc((s - d1)/sqrt(2)))/2
equations:
  - u_t = v/2*(x1^2*u_x1x1 + x2^2*u_x2x2 + x3^2*u_x3x3 + x4^2*u_x4x4 + x5^2*u_x5x5) + 0.3*v*(x1*x2*u_x1x2 + x1*x3*u_x1x3 + x1*x4*u_x1x4 + x1*x5*u_x1x5 + x2*x3*u_x2x3 + x2*x4*u_x2x4 + x2*x5*u_x2x5 + x3*x4*u_x3x4 + x3*x5*u_x3x5 + x4*x5*u_x4x5) + r*(x1*u_x1 + x2*u_x2 + x3*u_x3 + x4*u_x4 + x5*u_x5) - r*u
initial: [u = exact]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
