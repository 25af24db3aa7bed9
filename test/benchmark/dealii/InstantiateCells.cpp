// The MatrixFree set-up code for SIMD types, which the package's library lacks.

// The timed kernels have compile-time degrees, and need no precompiled ones.
#define FE_EVAL_FACTORY_DEGREE_MAX 1
#include <deal.II/matrix_free/evaluation_template_factory.templates.h>
#include <deal.II/matrix_free/evaluation_template_factory_hanging_nodes.templates.h>
#include <deal.II/matrix_free/mapping_info.templates.h>
#include <deal.II/matrix_free/mapping_info_storage.templates.h>
#include <deal.II/matrix_free/matrix_free.templates.h>
#include <deal.II/matrix_free/shape_info.templates.h>

namespace dealii {

using Lanes = VectorizedArray<double>;

template class MatrixFree<3, double, Lanes>;
template void MatrixFree<3, double, Lanes>::internal_reinit<double, 3>(
    const std::shared_ptr<hp::MappingCollection<3>> &,
    const std::vector<const DoFHandler<3, 3> *> &,
    const std::vector<const AffineConstraints<double> *> &,
    const std::vector<IndexSet> &, const std::vector<hp::QCollection<3>> &,
    const AdditionalData &);
template struct internal::MatrixFreeFunctions::ShapeInfo<Lanes>;
template struct internal::FEEvaluationFactory<3, Lanes>;
template struct internal::FEEvaluationHangingNodesFactory<3, double, Lanes>;

} // namespace dealii
