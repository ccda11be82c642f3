// The types that a row of the operation table takes.
#include "ir/signature.hpp"

namespace samebits::ir {

bool converts(const Signature& signature, Type from, Type to) {
  if (!signature.domain.contains(from) || !signature.range.contains(to)) return false;
  switch (signature.width) {
    case WidthRule::Any: return true;
    case WidthRule::Same: return bit_width(to) == bit_width(from);
    case WidthRule::Other: return bit_width(to) != bit_width(from);
    case WidthRule::Wider: return bit_width(to) > bit_width(from);
    case WidthRule::Narrower: return bit_width(to) < bit_width(from);
  }
  return false;
}

Type type_of(char letter, Typing typing) {
  if (letter == 'T') return typing.operand;
  if (letter == 'U') return typing.result;
  return letter == 'b' ? Type::Bool : Type::I32;
}

std::vector<Typing> typings(const Signature& signature) {
  std::vector<Typing> all;
  for (const Type from : all_types) {
    if (!signature.domain.contains(from)) continue;
    if (signature.result != "U")
      all.push_back({from, signature.result.empty() ? from : type_of(signature.result.front(), {from, from})});
    for (const Type to : all_types)
      if (converts(signature, from, to)) all.push_back({from, to});
  }
  return all;
}

bool takes_combine(Op op, Op combine, Type type) {
  const bool is_product = combine == Op::Mul || combine == Op::FMul;
  return neutral_value(combine, type) && !(is_product && is_access(op));
}

}  // namespace samebits::ir
