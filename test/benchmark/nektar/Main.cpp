// Times each of Nektar++'s competitive variants of one element-local operator.
#include "Element.h"
#include "Kernels.h"
#include "Measure.h"

#include <Collections/Collection.h>

#include <cmath>
#include <random>
#include <stdexcept>
#include <string>

namespace co = Nektar::Collections;
namespace sr = Nektar::StdRegions;
using namespace peer;

namespace {

struct Shape {
  lu::ShapeType type;
  std::function<void()> (*makeKernel)(Problem &);
};

template <lu::ShapeType Type>
constexpr Shape kShape = {Type, makeMatrixFree<Type>};

/// Whether the input, and the output, is at the points.
bool readsPoints(Operator op) { return op >= Operator::IProduct; }
bool writesPoints(Operator op) {
  return op == Operator::Bwd || op == Operator::Deriv;
}

/// What `nekc bench` counts as an element's DoFs.
int countedValues(const Problem &problem) {
  return problem.op == Operator::Deriv ? problem.numPoints : problem.numModes;
}

/// A few distinct elements, repeated. Every copy has its own stored factors, so
/// the memory traffic is that of a mesh of distinct elements.
class Mesh {
public:
  Mesh(lu::ShapeType shape, int degree, bool curved) {
    for (int id = 0; id < kNumDistinct; ++id) {
      distinct.emplace_back(shape, degree, curved,
                            randomMap(lu::ShapeTypeDimMap[shape], curved), id);
      const lr::ExpansionSharedPtr &expansion = distinct.back().getExpansion();
      const sd::GeomFactorsSharedPtr &metric = expansion->GetMetricInfo();
      if ((metric->GetGtype() == sd::eDeformed) != curved)
        throw std::logic_error("Nektar++ classified the geometry differently");
      jacobians.push_back(metric->GetJac(expansion->GetPointsKeys()));
      factors.push_back(metric->GetDerivFactors(expansion->GetPointsKeys()));
    }
  }

  const lr::ExpansionSharedPtr &operator[](int element) const {
    return distinct[element % kNumDistinct].getExpansion();
  }

  /// A problem of about `numDofs` unknowns, with a random input.
  Problem makeProblem(Operator op, double numDofs) {
    const lr::Expansion &first = *(*this)[0];
    Problem problem;
    problem.op = op;
    problem.curved = first.GetMetricInfo()->GetGtype() == sd::eDeformed;
    problem.basis.assign(first.GetBase().begin(), first.GetBase().end());
    problem.numModes = first.GetNcoeffs();
    problem.numPoints = first.GetTotPoints();
    problem.numElements =
        kMaxLanes *
        std::max(1L, std::lround(numDofs / countedValues(problem) / kMaxLanes));
    problem.jacobian = [this](int element, int point) {
      return jacobians[element % kNumDistinct][point];
    };
    problem.derivFactor = [this](int element, int point, int entry) {
      return factors[element % kNumDistinct][entry][point];
    };
    const std::size_t numElements = problem.numElements;
    auto allocate = [&](bool isVector, bool isAtPoints) {
      Components components(isVector ? problem.basis.size() : 1);
      for (Values &values : components)
        values = Values(numElements *
                            (isAtPoints ? problem.numPoints : problem.numModes),
                        0.0);
      return components;
    };
    problem.input = allocate(op == Operator::IProductDeriv, readsPoints(op));
    problem.output = allocate(op == Operator::Deriv, writesPoints(op));
    if (op == Operator::Mass)
      problem.atPoints = allocate(false, true)[0];
    for (Values &values : problem.input)
      for (double &value : values)
        value = uniform(generator);
    return problem;
  }

private:
  static constexpr int kNumDistinct = 7;

  /// The identity plus a shear and, if `curved`, a small quadratic term.
  Element::Map randomMap(int dim, bool curved) {
    std::array<Point, 3> shear, bend;
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j) {
        shear[i][j] = 0.2 * uniform(generator);
        bend[i][j] = curved ? 0.03 * uniform(generator) : 0.0;
      }
    return [=](const Point &xi) {
      Point x = xi;
      for (int i = 0; i < dim; ++i)
        for (int j = 0; j < dim; ++j)
          x[i] += (shear[i][j] + bend[i][j] * xi[(j + 1) % dim]) * xi[j];
      return x;
    };
  }

  std::mt19937_64 generator{1};
  std::uniform_real_distribution<double> uniform{-1, 1};
  std::vector<Element> distinct;
  std::vector<Nektar::Array<Nektar::OneD, const double>> jacobians;
  std::vector<Nektar::Array<Nektar::TwoD, const double>> factors;
};

} // namespace

/// A component of the result of Nektar++'s one-element operator.
static Values applyToOne(const Problem &problem, lr::Expansion &expansion,
                         int element, int component) {
  auto input = [&](int index) {
    const std::size_t size = problem.input[0].size() / problem.numElements;
    return Values(size, &problem.input[index][element * size]);
  };
  Values result(problem.output[0].size() / problem.numElements, 0.0);
  if (problem.op == Operator::Bwd) {
    expansion.BwdTrans(input(0), result);
  } else if (problem.op == Operator::IProduct) {
    expansion.IProductWRTBase(input(0), result);
  } else if (problem.op == Operator::Deriv) {
    expansion.PhysDeriv(component, input(0), result);
  } else if (problem.op == Operator::IProductDeriv) {
    for (std::size_t d = 0; d < problem.input.size(); ++d) {
      Values term(result.size());
      expansion.IProductWRTDerivBase(d, input(d), term);
      std::transform(term.begin(), term.end(), result.begin(), result.begin(),
                     std::plus());
    }
  } else {
    const sr::StdMatrixKey key(
        problem.op == Operator::Mass ? sr::eMass : sr::eHelmholtz,
        expansion.DetShapeType(), expansion, {{sr::eFactorLambda, kLambda}});
    expansion.GeneralMatrixOp(input(0), result, key);
  }
  return result;
}

/// The output's relative difference from Nektar++'s one-element operator, on
/// every lane of the first vector and on two elements further on.
static double sampleError(const Mesh &mesh, const Problem &problem) {
  std::vector<int> sample = {problem.numElements / 2, problem.numElements - 1};
  for (int lane = 0; lane < kMaxLanes; ++lane)
    sample.push_back(lane);

  double difference = 0, size = 0;
  for (int element : sample) {
    for (std::size_t c = 0; c < problem.output.size(); ++c) {
      const Values expected = applyToOne(problem, *mesh[element], element, c);
      const double *actual = &problem.output[c][element * expected.size()];
      for (double value : expected) {
        difference += std::pow(*actual++ - value, 2);
        size += std::pow(value, 2);
      }
    }
  }
  return std::sqrt(difference / size);
}

/// Mass, or one of its halves, from the package's Collections, which call
/// OpenBLAS.
static std::function<void()> makeBlas(const Mesh &mesh, Problem &problem,
                                      co::ImplementationType type) {
  std::vector<sr::StdExpansionSharedPtr> expansions;
  for (int element = 0; element < problem.numElements; ++element)
    expansions.push_back(mesh[element]);
  co::OperatorImpMap types = co::SetFixedImpType(type);
  co::Collection collection(expansions, types);

  // Calling the operators directly keeps their workspaces out of the timing.
  auto bind = [&](co::OperatorType kind, Values &input, Values &output) {
    collection.Initialise(kind);
    const co::OperatorSharedPtr op = collection.GetOpSharedPtr(kind);
    return [op, &input, &output,
            workspace = Values(op->GetWspSize(), 0.0)]() mutable {
      (*op)(input, output, Nektar::NullNekDouble1DArray,
            Nektar::NullNekDouble1DArray, workspace);
    };
  };
  Values &input = problem.input[0], &output = problem.output[0];
  if (problem.op != Operator::Mass)
    return bind(problem.op == Operator::Bwd ? co::eBwdTrans
                                            : co::eIProductWRTBase,
                input, output);
  auto backward = bind(co::eBwdTrans, input, problem.atPoints);
  auto product = bind(co::eIProductWRTBase, problem.atPoints, output);
  return [backward, product]() mutable {
    backward();
    product();
  };
}

int main(int argc, char **argv) {
  const std::map<std::string, Operator> operators = {
      {"helmholtz", Operator::Helmholtz},
      {"mass", Operator::Mass},
      {"bwd", Operator::Bwd},
      {"iproduct", Operator::IProduct},
      {"deriv", Operator::Deriv},
      {"iproduct_deriv", Operator::IProductDeriv}};
  const std::map<std::string, Shape> shapes = {
      {"quad", kShape<lu::Quad>},   {"tri", kShape<lu::Tri>},
      {"hex", kShape<lu::Hex>},     {"tet", kShape<lu::Tet>},
      {"prism", kShape<lu::Prism>}, {"pyr", kShape<lu::Pyr>}};
  const std::map<std::string, bool> isCurved = {{"affine", false},
                                                {"curved", true}};
  const int degree = argc == 6 ? std::atoi(argv[4]) : 0;
  if (degree < 1 || degree > kMaxDegree || !operators.count(argv[1]) ||
      !shapes.count(argv[2]) || !isCurved.count(argv[3])) {
    std::fprintf(stderr,
                 "usage: %s OPERATOR quad|tri|hex|tet|prism|pyr "
                 "affine|curved 1..%d DOFS\n",
                 argv[0], kMaxDegree);
    return 2;
  }

  const Shape &shape = shapes.at(argv[2]);
  Mesh mesh(shape.type, degree, isCurved.at(argv[3]));
  Problem problem = mesh.makeProblem(operators.at(argv[1]), std::atof(argv[5]));
  auto measure = [&](const char *variant, const std::function<void()> &apply) {
    for (Values &values : problem.output)
      std::fill(values.begin(), values.end(), 0.0);
    const double seconds = bestSeconds(apply);
    report(variant, std::size_t(problem.numElements) * countedValues(problem),
           seconds, sampleError(mesh, problem));
  };

  measure("MatrixFree", shape.makeKernel(problem));
  if (problem.op == Operator::Mass || problem.op == Operator::Bwd ||
      problem.op == Operator::IProduct)
    for (co::ImplementationType type : {co::eStdMat, co::eSumFac})
      measure(co::ImplementationTypeMap[type], makeBlas(mesh, problem, type));
}
