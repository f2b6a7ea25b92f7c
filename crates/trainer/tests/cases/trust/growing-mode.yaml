# A part in a million grows to be all of the answer.
time: {t: [0, 16]}
fields: [u]
equations: [u_t = u - 2*exp(-t)]
initial: {u: 1.000001}
reference: {exact: {u: exp(-t)+1e-6*exp(t)}}
