// What the functions on rules do with one on a face.

#ifndef NEKC_ELEMENT_FACEPOINTS_H
#define NEKC_ELEMENT_FACEPOINTS_H

#include "element/Face.h"
#include "element/Precise.h"

namespace nekc::precise {

std::optional<std::string> whyInvalidOnFace(const Rule &rule);

/// On a tensor cell an array with the extent 1 across the face; else a list.
std::vector<int> facePointShape(const Rule &rule);

std::vector<Coordinates> facePoints(const Rule &rule);
std::vector<double> faceWeights(const Rule &rule);

/// On a tensor cell: the points' coordinates in one direction.
Vector faceGridLine(const Rule &rule, int direction);

} // namespace nekc::precise

#endif // NEKC_ELEMENT_FACEPOINTS_H
