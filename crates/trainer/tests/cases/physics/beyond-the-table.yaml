# The source heats the middle to 1.25, and the table ends at 1.
coordinates: [x]
fields: [T]
functions: {k: {table: "T, k\n0, 1\n1, 1"}}
domain: {box: {x: [0, 1]}}
equations: [-div(k(T)*grad(T)) = 10]
boundary: [{condition: T = 0}]
