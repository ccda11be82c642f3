// The correctly rounded elementary functions in integers alone, on the bits of f32 and f16.
// docs/elementary-functions.md explains the method. `choose` comes from elementary/branchless.glsl.

#include "fixed_point.glsl"
#include "long_fraction.glsl"
#include "real.glsl"
#include "encoding.glsl"
#include "coefficients.glsl"

#include "exponentials.glsl"
#include "logarithms.glsl"
#include "pow.glsl"
#include "trigonometric.glsl"
#include "inverse_trigonometric.glsl"

uint sb_integer_rsqrt(uint x) { return rsqrt_bits(x, F32_BITS); }
uint sb_integer_exp(uint x) { return exp_bits(x, F32_BITS); }
uint sb_integer_exp2(uint x) { return exp2_bits(x, F32_BITS); }
uint sb_integer_log(uint x) { return log_bits(x, F32_BITS); }
uint sb_integer_log2(uint x) { return log2_bits(x, F32_BITS); }
uint sb_integer_sin(uint x) { return sin_bits(x, F32_BITS); }
uint sb_integer_cos(uint x) { return cos_bits(x, F32_BITS); }
uint sb_integer_tan(uint x) { return tan_bits(x, F32_BITS); }
uint sb_integer_asin(uint x) { return asin_bits(x, F32_BITS); }
uint sb_integer_acos(uint x) { return acos_bits(x, F32_BITS); }
uint sb_integer_atan(uint x) { return atan_bits(x, F32_BITS); }
uint sb_integer_sinh(uint x) { return sinh_bits(x, F32_BITS); }
uint sb_integer_cosh(uint x) { return cosh_bits(x, F32_BITS); }
uint sb_integer_tanh(uint x) { return tanh_bits(x, F32_BITS); }
uint sb_integer_asinh(uint x) { return asinh_bits(x, F32_BITS); }
uint sb_integer_acosh(uint x) { return acosh_bits(x, F32_BITS); }
uint sb_integer_atanh(uint x) { return atanh_bits(x, F32_BITS); }
uint sb_integer_pow(uint x, uint y, bool flush) { return pow_bits(x, y, F32_BITS, flush); }
uint sb_integer_atan2(uint y, uint x) { return atan2_bits(y, x, F32_BITS); }

uint sb_integer_rsqrt_f16(uint x) { return rsqrt_bits(x, F16_BITS); }
uint sb_integer_exp_f16(uint x) { return exp_bits(x, F16_BITS); }
uint sb_integer_exp2_f16(uint x) { return exp2_bits(x, F16_BITS); }
uint sb_integer_log_f16(uint x) { return log_bits(x, F16_BITS); }
uint sb_integer_log2_f16(uint x) { return log2_bits(x, F16_BITS); }
uint sb_integer_sin_f16(uint x) { return sin_bits(x, F16_BITS); }
uint sb_integer_cos_f16(uint x) { return cos_bits(x, F16_BITS); }
uint sb_integer_tan_f16(uint x) { return tan_bits(x, F16_BITS); }
uint sb_integer_asin_f16(uint x) { return asin_bits(x, F16_BITS); }
uint sb_integer_acos_f16(uint x) { return acos_bits(x, F16_BITS); }
uint sb_integer_atan_f16(uint x) { return atan_bits(x, F16_BITS); }
uint sb_integer_sinh_f16(uint x) { return sinh_bits(x, F16_BITS); }
uint sb_integer_cosh_f16(uint x) { return cosh_bits(x, F16_BITS); }
uint sb_integer_tanh_f16(uint x) { return tanh_bits(x, F16_BITS); }
uint sb_integer_asinh_f16(uint x) { return asinh_bits(x, F16_BITS); }
uint sb_integer_acosh_f16(uint x) { return acosh_bits(x, F16_BITS); }
uint sb_integer_atanh_f16(uint x) { return atanh_bits(x, F16_BITS); }
uint sb_integer_pow_f16(uint x, uint y) { return pow_bits(x, y, F16_BITS, false); }
uint sb_integer_atan2_f16(uint y, uint x) { return atan2_bits(y, x, F16_BITS); }
