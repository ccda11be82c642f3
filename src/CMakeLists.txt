# The layers, and what each may use.
samebits_layer(ir)
