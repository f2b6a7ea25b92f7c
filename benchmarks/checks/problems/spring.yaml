# A problem in time alone
name: spring
time: {t: [0, 10]}
equations: [u_tt + 0.2*u_t + u = 0]
initial: [u = 1, u_t = 0]
