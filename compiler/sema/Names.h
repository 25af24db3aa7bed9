// The file's declarations by name, and what each one's text reaches.

#ifndef NEKC_SEMA_NAMES_H
#define NEKC_SEMA_NAMES_H

#include "syntax/Diagnostics.h"
#include "syntax/Limits.h"
#include "syntax/Syntax.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/StringMap.h"

#include <bitset>

namespace nekc::frontend {

/// What a text names, itself or through other declarations. `action` hides the
/// trial functions in its first argument.
struct Reach {
  llvm::SmallBitVector functions;
  /// Within a def, its parameters: those that stand in the open, and those
  /// whose trial functions are hidden.
  std::bitset<kMaxParameters> open = {};
  std::bitset<kMaxParameters> applied = {};

  Reach &operator|=(const Reach &other);
};

/// All that is the same for every block.
class Names {
public:
  using List = std::vector<const Declaration *>;

  /// Reports names that are declared twice.
  Names(llvm::ArrayRef<Declaration> declarations, Diagnostics &diagnostics);

  llvm::ArrayRef<Declaration> declarations() const { return all; }

  /// Wherever it is in the file.
  const Declaration *find(llvm::StringRef name) const {
    return byName.lookup(name);
  }

  /// If it comes before `user`, which is one of the file's declarations.
  const Declaration *findBefore(llvm::StringRef name,
                                const Declaration &user) const;

  /// Each is in declaration order.
  const List &blocks() const { return lists[kBlocks]; }
  const List &spaces() const { return lists[kSpaces]; }
  const List &functions() const { return lists[kFunctions]; }
  const List &params() const { return lists[kParams]; }
  const List &operators() const { return lists[kOperators]; }

  /// The position in its list.
  int indexOf(const Declaration &declaration) const {
    return indices.at(&declaration);
  }

  const Reach &reachOf(const Declaration &declaration) const {
    return reached.at(&declaration);
  }
  Reach reachOf(const Expression &expression, const Declaration &owner) const;

  /// A reach within a def, as it is for a call that stands in `owner`.
  Reach bind(const Reach &inner, llvm::ArrayRef<Expression> arguments,
             const Declaration &owner) const;

private:
  enum ListId : uint8_t { kBlocks, kSpaces, kFunctions, kParams, kOperators };

  void enlist(const Declaration &declaration, Diagnostics &diagnostics);
  Reach withoutTrials(Reach reach) const;

  llvm::ArrayRef<Declaration> all;
  llvm::StringMap<const Declaration *> byName;
  std::array<List, kOperators + 1> lists;
  llvm::DenseMap<const Declaration *, int> indices;
  llvm::DenseMap<const Declaration *, Reach> reached;
  llvm::SmallBitVector trials;
};

/// The position of a name among a def's parameters.
std::optional<size_t> findParameter(const Declaration &declaration,
                                    llvm::StringRef name);

/// The names that the declarations declare.
std::vector<llvm::StringRef> namesOf(const Names::List &declarations);

} // namespace nekc::frontend

#endif // NEKC_SEMA_NAMES_H
