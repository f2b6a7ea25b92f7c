# A delta that multiplies the field, in time and with a complex coefficient.
coordinates: [x]
time: {t: [0, 1]}
fields: {u: complex}
parameters: {D: 1 + i, exact: exp(D*t)*exp(-abs(x))}
domain: {box: {x: [-1, 2]}}
equations: [u_t = D*u_xx + 2*D*u*delta(x)]
boundary: [{condition: u = exact}]
initial: [u = exact]
reference: {exact: {u: exact}}
