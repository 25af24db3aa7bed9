// Reading a file, what it imports, and the definitions of the command line.

#ifndef NEKC_SYNTAX_SOURCES_H
#define NEKC_SYNTAX_SOURCES_H

#include "program/Program.h"
#include "syntax/Diagnostics.h"
#include "syntax/NodeList.h"
#include "syntax/SourceOptions.h"
#include "syntax/Syntax.h"

#include "llvm/Support/FileSystem/UniqueID.h"

#include <forward_list>
#include <map>
#include <set>

namespace nekc::frontend {

/// Owns the text that syntax trees and errors point into.
class Sources {
public:
  Sources(const SourceOptions &options, Diagnostics &diagnostics)
      : options(options), diagnostics(diagnostics) {}

  /// The main file as it stands.
  std::vector<Declaration> parseMainFile() { return parse(options.path, {}); }

  /// The main file with each import replaced by its declarations, and each
  /// const by its -D.
  std::vector<Declaration> load();

  /// Of a file that is searched like an import. Null after an error.
  const NodeList *readNodes(const Token &file);

  /// Keeps nodes that a source lists itself, for as long as those of files.
  const NodeList *keepNodes(NodeList list) {
    return &writtenNodeLists.emplace_front(std::move(list));
  }

  bool isSinglePrecision() const { return options.singlePrecision; }

  /// Of the files that were read, in order.
  llvm::ArrayRef<std::string> paths() const { return pathsRead; }

  /// For errors about the main file as a whole.
  Place start() const;

  SourcePosition positionOf(const Token &token) const;
  const llvm::SourceMgr &manager() const { return buffers; }

private:
  llvm::StringRef keep(llvm::StringRef text, llvm::StringRef name);
  std::optional<llvm::StringRef> read(const std::string &path,
                                      const Place &wanted);
  /// Nothing, for a file that was read before.
  std::vector<Declaration> parse(const std::string &path, const Place &wanted);
  std::optional<std::string> find(const Token &file, llvm::StringRef importer);
  void expand(const std::string &path, const Place &wanted, int depth,
              std::vector<Declaration> &declarations);
  void define(llvm::StringRef text, std::vector<Declaration> &declarations);

  const SourceOptions &options;
  Diagnostics &diagnostics;
  llvm::SourceMgr buffers;
  std::set<llvm::sys::fs::UniqueID> filesRead;
  std::vector<std::string> pathsRead;
  std::map<std::string, std::optional<NodeList>> nodeLists;
  std::forward_list<NodeList> writtenNodeLists;
};

} // namespace nekc::frontend

#endif // NEKC_SYNTAX_SOURCES_H
