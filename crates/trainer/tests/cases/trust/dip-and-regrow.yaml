# The solution falls to 1e-8 and returns to 1.
time: {t: [0, 12]}
equations: [u_t = (t - 6)*u]
initial: [u = 1]
reference: {exact: {u: exp(t^2/2 - 6*t)}}
