// The elementary functions, correctly rounded, from MPFR.
#include "reference/elementary.hpp"

#include <mpfr.h>

#include <stdexcept>

#include "ir/scalar.hpp"

namespace samebits::reference {
namespace {

/// At least two bits more than an f32 has, and fewer than a double has.
constexpr mpfr_prec_t precision = 26;

/// Rounds towards zero, and says whether that changed the value.
int truncated(ir::Op op, mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b) {
  using enum ir::Op;
  switch (op) {
    // MPFR gives +inf for -0, where IEEE 754 keeps the sign.
    case Rsqrt: return mpfr_zero_p(a) ? mpfr_ui_div(result, 1, a, MPFR_RNDZ) : mpfr_rec_sqrt(result, a, MPFR_RNDZ);
    case Sin: return mpfr_sin(result, a, MPFR_RNDZ);
    case Cos: return mpfr_cos(result, a, MPFR_RNDZ);
    case Tan: return mpfr_tan(result, a, MPFR_RNDZ);
    case Asin: return mpfr_asin(result, a, MPFR_RNDZ);
    case Acos: return mpfr_acos(result, a, MPFR_RNDZ);
    case Atan: return mpfr_atan(result, a, MPFR_RNDZ);
    case Atan2: return mpfr_atan2(result, a, b, MPFR_RNDZ);
    case Sinh: return mpfr_sinh(result, a, MPFR_RNDZ);
    case Cosh: return mpfr_cosh(result, a, MPFR_RNDZ);
    case Tanh: return mpfr_tanh(result, a, MPFR_RNDZ);
    case Asinh: return mpfr_asinh(result, a, MPFR_RNDZ);
    case Acosh: return mpfr_acosh(result, a, MPFR_RNDZ);
    case Atanh: return mpfr_atanh(result, a, MPFR_RNDZ);
    case Exp: return mpfr_exp(result, a, MPFR_RNDZ);
    case Exp2: return mpfr_exp2(result, a, MPFR_RNDZ);
    case Log: return mpfr_log(result, a, MPFR_RNDZ);
    case Log2: return mpfr_log2(result, a, MPFR_RNDZ);
    case Pow: return mpfr_pow(result, a, b, MPFR_RNDZ);
    default: throw std::logic_error("the reference has no function " + std::string(name(op)));
  }
}

}  // namespace

ir::Bits elementary(ir::Op op, ir::Type type, std::span<const ir::Bits> operands, ir::Denormals denormals) {
  MPFR_DECL_INIT(a, precision);
  MPFR_DECL_INIT(b, precision);
  MPFR_DECL_INIT(result, precision);
  mpfr_set_d(a, ir::Scalar(type, operands.front(), denormals).f, MPFR_RNDN);
  mpfr_set_d(b, ir::Scalar(type, operands.back(), denormals).f, MPFR_RNDN);
  const bool is_inexact = truncated(op, result, a, b) != 0;
  // A last bit stands for whatever was cut off. No float, and no midpoint of two, then lies between this double and the
  // true value, so both round alike: to a normal, to a subnormal, or for the flush rule.
  const auto sticky = std::bit_cast<ir::Bits>(mpfr_get_d(result, MPFR_RNDZ)) | (is_inexact ? 1 : 0);
  return ir::result_bits(std::bit_cast<double>(sticky), type, denormals);
}

}  // namespace samebits::reference
