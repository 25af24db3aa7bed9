// Face evaluation at run-time degrees, which the set-up code refers to and the
// benchmark never runs.

// This header shares its include guard with one in InstantiateCells.cpp.
#define FE_EVAL_FACTORY_DEGREE_MAX 1
#include <deal.II/matrix_free/evaluation_template_face_factory.templates.h>

template struct dealii::internal::FEFaceEvaluationFactory<
    3, dealii::VectorizedArray<double>>;
