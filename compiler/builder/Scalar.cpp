// Expressions at a point.

#include "builder/Draft.h"

namespace nekc::ir {

using algebra::Op;

Scalar operator+(Scalar a, Scalar b) { return Draft::apply(Op::Add, {a, b}); }
Scalar operator-(Scalar a, Scalar b) { return Draft::apply(Op::Sub, {a, b}); }
Scalar operator*(Scalar a, Scalar b) { return Draft::apply(Op::Mul, {a, b}); }
Scalar operator/(Scalar a, Scalar b) { return Draft::apply(Op::Div, {a, b}); }
Scalar pow(Scalar a, Scalar b) { return Draft::apply(Op::Pow, {a, b}); }
Scalar min(Scalar a, Scalar b) { return Draft::apply(Op::Min, {a, b}); }
Scalar max(Scalar a, Scalar b) { return Draft::apply(Op::Max, {a, b}); }

Scalar operator-(Scalar a) { return Draft::apply(Op::Neg, a); }
Scalar abs(Scalar a) { return Draft::apply(Op::Abs, a); }
Scalar sqrt(Scalar a) { return Draft::apply(Op::Sqrt, a); }
Scalar exp(Scalar a) { return Draft::apply(Op::Exp, a); }
Scalar log(Scalar a) { return Draft::apply(Op::Log, a); }
Scalar sin(Scalar a) { return Draft::apply(Op::Sin, a); }
Scalar cos(Scalar a) { return Draft::apply(Op::Cos, a); }
Scalar tanh(Scalar a) { return Draft::apply(Op::Tanh, a); }

} // namespace nekc::ir
