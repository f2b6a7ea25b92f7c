# A hot body and a cold one touch, and meet at the temperature that their effusivities set.
coordinates: [x]
time: {t: [0, end]}
parameters:
  L: ${log 1e-4 1e3}
  T0: ${one-of 0 293.15}
  rise: ${log 1 100}
  k2: ${log 0.01 100}
  c2: ${log 0.3 3}
  end: L^2*${log 0.003 0.1}
  contact: T0 + rise/(1 + sqrt(k2*c2))
  exact: contact + (start - contact)*erf(side*x/(2*sqrt(k/c*t) + 1e-12*L))
subdomains:
  hot: {shape: {box: {x: [-L, 0]}}, parameters: {k: 1, c: 1, side: -1, start: T0 + rise}}
  cold: {shape: {box: {x: [0, L]}}, parameters: {k: k2, c: c2, side: 1, start: T0}}
equations: [c*u_t = div(k*grad(u))]
initial: [u = start]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
