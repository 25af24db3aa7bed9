// Evaluates checked programs plainly, on one skewed element.
//
// A function's coefficients are arbitrary but fixed, and the same for all names
// that end in the same digit, or in none. Only `parabola` differs: it holds
// x_0 (x_0 + 3 x_1).

#ifndef NEKC_TEST_FORMS_ONEELEMENT_H
#define NEKC_TEST_FORMS_ONEELEMENT_H

#include "Interpreter.h"

#include "forms/ReadProgram.h"

namespace nekc {

Program compile(const std::string &source, SourceOptions options = {});

/// A block with `u` and `w` in `V`, and `v` to test with.
std::string header(llvm::StringRef shape, llvm::StringRef basis = "lagrange(2)",
                   llvm::StringRef geometry = "affine",
                   llvm::StringRef rule = "auto");

/// The form's value, with coefficients for its test functions too.
double valueOf(const Program &program, const Operator &op);

void expectEqualForms(const std::string &declarations, llvm::StringRef a,
                      llvm::StringRef b, double tolerance = 1e-11);

const std::vector<Integral> &integralsOf(const Program &program, int op = 0);

} // namespace nekc

#endif // NEKC_TEST_FORMS_ONEELEMENT_H
