# The layers, and what each may use.
samebits_layer(ir)
samebits_layer(reference samebits_ir ${MPFR_LIBRARY})
samebits_layer(codegen/cuda samebits_ir)
