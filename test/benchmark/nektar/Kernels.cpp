// Instantiates the package's MatrixFree templates for the shape PEER_SHAPE.
#include "Kernels.h"

// The library has scalar classes of the same names: keep these apart from them.
#define MatrixFree MatrixFreeSimd
#include <MatrixFreeOps/BwdTrans.h>
#include <MatrixFreeOps/Helmholtz.h>
#include <MatrixFreeOps/IProduct.h>
#include <MatrixFreeOps/IProductWRTDerivBase.h>
#include <MatrixFreeOps/PhysDeriv.h>

#include <memory>
#include <stdexcept>

namespace mf = Nektar::MatrixFree;
using Nektar::LibUtilities::ShapeType;
using namespace peer;

namespace {

using Vectors = std::vector<mf::vec_t, tinysimd::allocator<mf::vec_t>>;

constexpr ShapeType kShape = ShapeType::PEER_SHAPE;
constexpr int kDim = Nektar::LibUtilities::ShapeTypeDimMap[kShape];
constexpr int kLanes = mf::vec_t::width;
static_assert(kLanes >= 4, "a fair comparison needs AVX2 or AVX-512");
static_assert(kMaxLanes % kLanes == 0);

/// The size of Nektar++'s default rule, which has one point fewer in the
/// collapsed directions of all shapes but the pyramid.
constexpr int defaultPoints(int modes, int direction) {
  const bool simplex = kShape == ShapeType::Tri || kShape == ShapeType::Tet;
  const bool collapsed = (simplex && direction > 0) ||
                         (kShape == ShapeType::Prism && direction == 2);
  return collapsed ? modes : modes + 1;
}

/// Runs the body of `op` that has compile-time sizes for `modes` per direction.
template <int N = 2, typename Op, typename Input, typename Output>
void applySized(Op &op, int modes, const Input &input, Output &output) {
  constexpr int kQ0 = defaultPoints(N, 0), kQ1 = defaultPoints(N, 1),
                kQ2 = defaultPoints(N, 2);
  constexpr bool kHasModes = !std::is_base_of_v<mf::PhysDeriv, Op>;
  if constexpr (N > kMaxDegree + 1)
    throw std::logic_error("no kernel of this degree");
  else if (modes != N)
    applySized<N + 1>(op, modes, input, output);
  else if constexpr (kDim == 2 && kHasModes)
    op.template operator2D<N, N, kQ0, kQ1>(input, output);
  else if constexpr (kDim == 2)
    op.template operator2D<kQ0, kQ1>(input, output);
  else if constexpr (kHasModes)
    op.template operator3D<N, N, N, kQ0, kQ1, kQ2>(input, output);
  else
    op.template operator3D<kQ0, kQ1, kQ2>(input, output);
}

using ConstValues = Nektar::Array<Nektar::OneD, const double>;

} // namespace

// The stock dispatch instantiates some forty sizes, none of them the pyramid's
// default. These keep to the default rules, and leave the bodies untouched.
#define DISPATCH_DEFAULT_SIZES(Template, Curved, Input, Output)                \
  template <>                                                                  \
  void mf::Template<kShape, Curved>::operator()(const Input &input,            \
                                                Output &output) {              \
    applySized(*this, this->m_nm[0], input, output);                           \
  }
DISPATCH_DEFAULT_SIZES(BwdTransTemplate, false, ConstValues, Values)
DISPATCH_DEFAULT_SIZES(IProductTemplate, false, ConstValues, Values)
DISPATCH_DEFAULT_SIZES(IProductTemplate, true, ConstValues, Values)
DISPATCH_DEFAULT_SIZES(HelmholtzTemplate, false, ConstValues, Values)
DISPATCH_DEFAULT_SIZES(HelmholtzTemplate, true, ConstValues, Values)
DISPATCH_DEFAULT_SIZES(PhysDerivTemplate, false, ConstValues, Components)
DISPATCH_DEFAULT_SIZES(PhysDerivTemplate, true, ConstValues, Components)
DISPATCH_DEFAULT_SIZES(IProductWRTDerivBaseTemplate, false, Components, Values)
DISPATCH_DEFAULT_SIZES(IProductWRTDerivBaseTemplate, true, Components, Values)
#undef DISPATCH_DEFAULT_SIZES

/// Lays out a geometric factor as [batch][point][entry][lane].
static std::shared_ptr<Vectors>
interleave(const Problem &problem, int numEntries,
           const std::function<double(int, int, int)> &factor) {
  const int numPoints = problem.curved ? problem.numPoints : 1;
  auto vectors = std::make_shared<Vectors>();
  for (int first = 0; first < problem.numElements; first += kLanes)
    for (int point = 0; point < numPoints; ++point)
      for (int entry = 0; entry < numEntries; ++entry) {
        alignas(mf::vec_t::alignment) double lanes[kLanes];
        for (int lane = 0; lane < kLanes; ++lane)
          lanes[lane] = factor(first + lane, point, entry);
        vectors->emplace_back().load(lanes);
      }
  return vectors;
}

template <typename Op>
static std::shared_ptr<Op> create(Problem &problem) {
  auto op = std::make_shared<Op>(problem.basis, problem.numElements);
  mf::Operator &base = *op;
  base.SetUpBdata(problem.basis);
  base.SetUpDBdata(problem.basis);
  base.SetUpD(problem.basis);
  base.SetUpZW(problem.basis);
  if (base.NeedsJac())
    base.SetJac(interleave(problem, 1, [&](int element, int point, int) {
      return problem.jacobian(element, point);
    }));
  if (base.NeedsDF())
    base.SetDF(interleave(problem, kDim * kDim, problem.derivFactor));
  return op;
}

template <typename Op, typename Input, typename Output>
static std::function<void()> bindTo(Problem &problem, Input &input,
                                    Output &output) {
  const std::shared_ptr<Op> op = create<Op>(problem);
  if constexpr (std::is_base_of_v<mf::Helmholtz, Op>)
    op->SetLambda(kLambda);
  return [op, &input, &output] { (*op)(input, output); };
}

template <bool Curved>
static std::function<void()> makeOperator(Problem &problem) {
  using Bwd = mf::BwdTransTemplate<kShape, false>;
  using IProduct = mf::IProductTemplate<kShape, Curved>;
  Values &input = problem.input[0], &output = problem.output[0];
  switch (problem.op) {
  case Operator::Helmholtz:
    return bindTo<mf::HelmholtzTemplate<kShape, Curved>>(problem, input,
                                                         output);
  case Operator::Bwd:
    return bindTo<Bwd>(problem, input, output);
  case Operator::IProduct:
    return bindTo<IProduct>(problem, input, output);
  case Operator::Deriv:
    return bindTo<mf::PhysDerivTemplate<kShape, Curved>>(problem, input,
                                                         problem.output);
  case Operator::IProductDeriv:
    return bindTo<mf::IProductWRTDerivBaseTemplate<kShape, Curved>>(
        problem, problem.input, output);
  case Operator::Mass:
    break;
  }
  return [backward = bindTo<Bwd>(problem, input, problem.atPoints),
          product = bindTo<IProduct>(problem, problem.atPoints, output)] {
    backward();
    product();
  };
}

template <ShapeType Shape>
std::function<void()> peer::makeMatrixFree(Problem &problem) {
  const int modes = problem.basis[0]->GetNumModes();
  for (int direction = 0; direction < kDim; ++direction)
    if (problem.basis[direction]->GetNumPoints() !=
        defaultPoints(modes, direction))
      throw std::logic_error("the kernels were built for another rule");
  return problem.curved ? makeOperator<true>(problem)
                        : makeOperator<false>(problem);
}

template std::function<void()> peer::makeMatrixFree<kShape>(Problem &);
