# Neuroscience. Hodgkin and Huxley's axon fires under a steady current, in mV and ms.
#= error = 1e-4
time: {t: [0, 50]}
fields: [V, m, h, n]
parameters:
  am: 0.1*(V + 40)/(1 - exp(-(V + 40)/10))
  bm: 4*exp(-(V + 65)/18)
  ah: 0.07*exp(-(V + 65)/20)
  bh: 1/(1 + exp(-(V + 35)/10))
  an: 0.01*(V + 55)/(1 - exp(-(V + 55)/10))
  bn: 0.125*exp(-(V + 65)/80)
equations:
  - V_t = 10 - 120*m^3*h*(V - 50) - 36*n^4*(V + 77) - 0.3*(V + 54.387)
  - m_t = am*(1 - m) - bm*m
  - h_t = ah*(1 - h) - bh*h
  - n_t = an*(1 - n) - bn*n
initial: {V: -65, m: 0.0529, h: 0.5961, n: 0.3177}
reference: {file: nerve.csv}
