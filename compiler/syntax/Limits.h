// How large and how deeply nested a source may be. docs/language.md lists them.

#ifndef NEKC_SYNTAX_LIMITS_H
#define NEKC_SYNTAX_LIMITS_H

#include <cstddef>
#include <cstdint>

namespace nekc::frontend {

inline constexpr size_t kMaxFileBytes = size_t{4} << 20U;
inline constexpr int kMaxImportDepth = 64;

/// Of brackets, signs and powers within one expression.
inline constexpr int kMaxNesting = 200;

/// Of expressions, through the `let`s and `def`s that they use.
inline constexpr int kMaxEvaluationDepth = 10'000;

/// Of blocks, spaces, functions, params and operators, each.
inline constexpr size_t kMaxDeclarationsOfAKind = 1024;

/// Of a def.
inline constexpr size_t kMaxParameters = 256;

inline constexpr int kMaxTensorEntries = 4096;
inline constexpr int kMaxTensorRank = 8;

/// Of the matrix in `det` and `inv`, which expand by cofactors.
inline constexpr int kMaxInverseSize = 6;

/// Of an element matrix, and of its part for one pair of components.
inline constexpr int64_t kMaxMatrixEntries = 1 << 22;
inline constexpr int64_t kMaxComponentMatrixEntries = 1 << 20;

inline constexpr int kMaxInterleave = 64;

/// Scalar operations built or visited while evaluating the file for one block.
inline constexpr size_t kMaxSteps = 5'000'000;

/// Distinct scalar operations.
inline constexpr size_t kMaxGraphNodes = 1'000'000;

inline constexpr size_t kMaxErrors = 20;

} // namespace nekc::frontend

#endif // NEKC_SYNTAX_LIMITS_H
