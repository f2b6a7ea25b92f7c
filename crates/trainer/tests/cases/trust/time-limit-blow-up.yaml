# Cut short, near a blow-up.
time: {t: [0, 0.999]}
fields: [u]
equations: [u_t = u^2]
initial: {u: 1}
reference: {exact: {u: 1/(1-t)}}
