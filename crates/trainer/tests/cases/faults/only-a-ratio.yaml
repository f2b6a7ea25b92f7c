# The data determine k/m and no more.
time: {t: [0, 3]}
unknowns: {m: 2, k: 3}
equations: [m*u_tt + k*u = 0]
initial: [u = 1, u_t = 0]
data: {table: "t, u\n0.5, 0.88\n1, 0.54\n1.5, 0.07\n2, -0.42\n2.5, -0.80\n3, -0.99\n"}
