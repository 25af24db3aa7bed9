// Files that list an element's nodes.

#ifndef NEKC_SYNTAX_NODELIST_H
#define NEKC_SYNTAX_NODELIST_H

#include "element/Cell.h"
#include "syntax/Diagnostics.h"

namespace nekc::frontend {

struct NodeList {
  std::string path;
  /// Coordinates per node; 0 if there is no node.
  int dim = 0;
  std::vector<Point> nodes = {};
};

/// Reads one node a line. Errors point into `text`.
std::optional<NodeList> parseNodes(llvm::StringRef path, llvm::StringRef text,
                                   Diagnostics &diagnostics);

} // namespace nekc::frontend

#endif // NEKC_SYNTAX_NODELIST_H
