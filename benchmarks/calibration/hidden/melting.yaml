# A lump that is heated steadily, and melts within a narrow range of temperature.
time: {t: [0, end]}
parameters:
  end: ${log 1e-4 1e3}
  A: ${log 1e-4 1e6}
  melts: A*${uniform 0.1 0.5}
  w: A*${log 1e-3 0.03}
  latent: A*${log 0.003 0.4}
  heat: A*t/end
  exact: heat - latent*min(max((heat - melts)/(w + latent), 0), 1)
equations: ["(1 + if(u > melts and u < melts + w, latent/w, 0))*u_t = A/end"]
initial: [u = 0]
reference: {exact: {u: exact}}
