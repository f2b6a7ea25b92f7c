# Astrophysics. The Lane-Emden equation of index 3, from a star's centre to near its surface.
#= error = 1e-5
time: {r: [0, 6.8]}
equations: [u_rr + 2/r*u_r + u^3 = 0]
initial: [u = 1, u_r = 0]
reference: {file: polytrope.csv}
