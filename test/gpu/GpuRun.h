// The program in a pack: checks and times its modules, with libnek alone.

#ifndef NEKC_TEST_GPU_GPURUN_H
#define NEKC_TEST_GPU_GPURUN_H

#include "harness/Session.h"

#include <fstream>
#include <string>

namespace nekc::pack {

inline constexpr char kDevice[] = "cuda";

/// Each line is a module, a number of elements, and a file of reference values
/// or `-`. With `behaviour` in its place, the line is for `checkBehaviour`.
/// Returns whether all passed.
bool runChecks(std::istream &list);

/// Checks bound fields, the smallest numbers, captures and the pointer guard,
/// with a module of behaviour.nek on side^3 elements. Throws at a failure.
void checkBehaviour(const nek_module &module, int64_t side);

/// Each line is a title, a degree, a module, an operator, `mapped` or `local`,
/// the DoFs, the seconds, and libCEED's and the prototype's GDoF/s or 0.
void runBenchmarks(std::istream &list);

// These throw `std::runtime_error`.

std::ifstream openFile(const std::string &path);

/// A library with one block and the prefix `form`. It stays loaded, and so does
/// the GPU's context, which is slow to start.
const nek_module &loadModule(const std::string &path);

const nek_operator &findOperator(const nek_module &module,
                                 const std::string &name);

/// The Lagrange element that has so many nodes on the module's block.
Element lagrangeElement(const nek_module &module, int64_t nodes);

harness::Mesh looseMesh(const nek_module &module, int64_t elements);

/// The one space that each of the modules declares.
inline constexpr int64_t kSpace = NEK_SPACE_POINTS + 1;

} // namespace nekc::pack

#endif // NEKC_TEST_GPU_GPURUN_H
