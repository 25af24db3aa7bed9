// Files that list an element's nodes.

#include "syntax/NodeList.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>

namespace nekc::frontend {
namespace {

Range rangeOf(const char *begin, const char *end) {
  return {llvm::SMLoc::getFromPointer(begin), llvm::SMLoc::getFromPointer(end)};
}

std::optional<double> parseCoordinate(llvm::StringRef word) {
  if (!word.starts_with("+-"))
    word.consume_front("+");
  double value = 0;
  auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc() || end != word.end() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

} // namespace

std::optional<NodeList> parseNodes(llvm::StringRef path, llvm::StringRef text,
                                   Diagnostics &diagnostics) {
  NodeList list = {path.str()};
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    llvm::SmallVector<llvm::StringRef, 3> words;
    llvm::SplitString(line.split('#').first, words);
    if (words.empty())
      continue;
    Range whole = rangeOf(words.front().begin(), words.back().end());
    Point node = {};
    if (words.size() > node.size()) {
      diagnostics.error(whole, "a node has at most {0} coordinates, not {1}",
                        node.size(), words.size());
      return std::nullopt;
    }
    for (auto [word, coordinate] : llvm::zip_first(words, node)) {
      std::optional<double> value = parseCoordinate(word);
      if (!value) {
        diagnostics
            .error(rangeOf(word.begin(), word.end()),
                   "expected a finite number")
            .hint("each line has one node's coordinates, with spaces between");
        return std::nullopt;
      }
      coordinate = *value;
    }
    auto dim = static_cast<int>(words.size());
    if (!list.nodes.empty() && dim != list.dim) {
      diagnostics.error(whole, "this node has {0}, but the first has {1}",
                        counted(dim, "coordinate"), list.dim);
      return std::nullopt;
    }
    list.dim = dim;
    list.nodes.push_back(node);
  }
  return list;
}

} // namespace nekc::frontend
