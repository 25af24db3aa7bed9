// Rules, bases and modes, against the values of Nektar++.

#include "Support.h"
#include "element/Modes.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

#include <filesystem>
#include <map>
#include <set>

using namespace nekc;
using namespace nekc::test;

namespace {

class Nektar : public testing::TestWithParam<std::filesystem::path> {
protected:
  void SetUp() override {
    auto buffer = llvm::MemoryBuffer::getFile(GetParam().string());
    ASSERT_TRUE(buffer);
    data = llvm::cantFail(llvm::json::parse((*buffer)->getBuffer()));
    element.shape = parseShape(get<std::string>("shape")).value();
    element.family =
        std::map<std::string, Family>{{"modified", Family::Modified},
                                      {"orthogonal", Family::Orthogonal},
                                      {"gll_lagrange", Family::Lagrange}}
            .at(get<std::string>("basis"));
    std::ranges::copy(get<std::vector<int>>("order"), element.degrees.begin());
    ASSERT_EQ(whyInvalid(element), std::nullopt);
    rule = nektarRule(element.shape, element.degrees);
  }

  template <typename T = Values>
  static T get(const llvm::json::Value &object, llvm::StringLiteral key) {
    T value = {};
    llvm::json::Path::Root root;
    EXPECT_TRUE(llvm::json::ObjectMapper(object, root).map(key, value))
        << key.data();
    return value;
  }

  template <typename T = Values>
  T get(llvm::StringLiteral key) const {
    return get<T>(data, key);
  }

  llvm::json::Value data = nullptr;
  Element element;
  Rule rule;
};

class NektarAffine : public Nektar {};

} // namespace

TEST_P(Nektar, Rule) {
  for (int d = 0; d < dimension(rule.shape); ++d) {
    const llvm::json::Value &line =
        (*data.getAsObject()->getArray("quadrature"))[d];
    // Nektar++ integrates against 1 - eta, which is twice l.
    Values weight = weights(rule, d);
    for (int inner = 0; inner < d; ++inner)
      if (collapses(rule.shape, inner, d))
        for (double &value : weight)
          value *= 2;
    EXPECT_TRUE(near(points(rule, d), get(line, "points"), 1e-15));
    EXPECT_TRUE(near(weight, get(line, "weights"), 1e-14));
  }
}

TEST_P(Nektar, BackwardTransform) {
  EXPECT_TRUE(
      near(evaluate(element, rule, get("coeffs")), get("bwd_trans"), 1e-13));
  EXPECT_TRUE(
      near(times(tabulate(element, referencePoints(rule)), get("coeffs")),
           get("bwd_trans"), 1e-13));
}

// v . A u for a random v, from the modes of both.
TEST_P(NektarAffine, HelmholtzInOrthonormalModes) {
  int dim = dimension(element.shape);
  auto corners = get<std::vector<Values>>("geometry_nodes");
  std::array<Point, 3> tangents = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  std::vector<Evaluation> evaluations = {{element}};
  for (int d = 0; d < dim; ++d) {
    evaluations.push_back({element, d, /*collocated=*/true});
    for (int x = 0; x < dim; ++x)
      tangents[d][x] =
          (corners[neighbourOfOrigin(element.shape, d)][x] - corners[0][x]) / 2;
  }
  auto cofactors = [&](int d) {
    Point a = tangents[(d + 1) % 3];
    Point b = tangents[(d + 2) % 3];
    return Values{(a[1] * b[2]) - (a[2] * b[1]), (a[2] * b[0]) - (a[0] * b[2]),
                  (a[0] * b[1]) - (a[1] * b[0])};
  };
  double det = dot(cofactors(0), {tangents[0].begin(), tangents[0].end()});

  std::vector<Chain> chains = toOrthonormalModes(rule, evaluations);
  Values test = randomValues(dofCount(element));
  auto product = [&](int testDirection, int trialDirection) {
    return dot(run(chains[testDirection + 1], dofArray(element, test)).values,
               run(chains[trialDirection + 1], dofArray(element, get("coeffs")))
                   .values);
  };
  double mass = det * product(kValue, kValue);
  double helmholtz = get<double>("lambda") * mass;
  for (int i = 0; i < dim; ++i)
    for (int j = 0; j < dim; ++j)
      helmholtz += dot(cofactors(i), cofactors(j)) / det * product(i, j);
  EXPECT_TRUE(near({mass}, {dot(test, get("mass"))}, 1e-13));
  EXPECT_TRUE(near({helmholtz}, {dot(test, get("helmholtz"))}, 1e-12));
}

static auto filesEndingIn(std::string_view suffix) {
  std::set<std::filesystem::path> paths;
  for (const auto &entry :
       std::filesystem::directory_iterator(NEKC_TEST_DATA "/nektar"))
    if (entry.path().string().ends_with(suffix))
      paths.insert(entry.path());
  return testing::ValuesIn(paths);
}

INSTANTIATE_TEST_SUITE_P(Files, Nektar, filesEndingIn(".json"));
INSTANTIATE_TEST_SUITE_P(Files, NektarAffine, filesEndingIn("_affine.json"));
