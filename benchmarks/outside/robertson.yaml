# Chemical kinetics. Robertson's three stiff reactions.
#= error = 1e-5
#= probes = [{at = {t = 40}, formula = "b", value = 9.185535e-6, within = 1e-4}]
time: {t: [0, 40]}
fields: [a, b, c]
equations:
  - a_t = -0.04*a + 1e4*b*c
  - b_t = 0.04*a - 1e4*b*c - 3e7*b^2
  - c_t = 3e7*b^2
initial: {a: 1, b: 0, c: 0}
reference: {file: robertson.csv}
