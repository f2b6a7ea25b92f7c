# Bateman's solution for a stiff chain of decays.
time: {t: [0, end]}
fields: [a, b, c]
parameters:
  A: ${log 1e-4 1e6}
  slow: ${log 1e-6 1e3}
  fast: slow*${log 3 1e5}
  end: ${uniform 1 6}/slow
  exact_a: A*exp(-fast*t)
  exact_b: A*fast/(fast - slow)*(exp(-slow*t) - exp(-fast*t))
equations: [a_t = -fast*a, b_t = fast*a - slow*b, c_t = slow*b]
initial: [a = A, b = 0, c = 0]
reference: {exact: {a: exact_a, b: exact_b, c: A - exact_a - exact_b}}
