// Reading a file, what it imports, and the definitions of the command line.

#include "syntax/Sources.h"

#include "syntax/Limits.h"
#include "syntax/Parser.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace nekc::frontend {

namespace fs = llvm::sys::fs;

std::vector<Declaration> Sources::load() {
  std::vector<Declaration> declarations;
  expand(options.path, {}, 0, declarations);
  // A const that did not parse would make its -D look unknown.
  if (!diagnostics.hasErrors())
    for (const std::string &text : options.defines)
      define(text, declarations);
  return declarations;
}

Place Sources::start() const {
  const llvm::MemoryBuffer *main =
      buffers.getMemoryBuffer(buffers.getMainFileID());
  return {llvm::SMLoc::getFromPointer(main->getBufferStart()), {}};
}

SourcePosition Sources::positionOf(const Token &token) const {
  llvm::SMLoc where = token.range().Start;
  unsigned buffer = buffers.FindBufferContainingLoc(where);
  auto [line, column] = buffers.getLineAndColumn(where, buffer);
  return {buffers.getMemoryBuffer(buffer)->getBufferIdentifier().str(),
          static_cast<int>(line), static_cast<int>(column)};
}

llvm::StringRef Sources::keep(llvm::StringRef text, llvm::StringRef name) {
  unsigned buffer = buffers.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(text, name), {});
  return buffers.getMemoryBuffer(buffer)->getBuffer();
}

std::optional<llvm::StringRef> Sources::read(const std::string &path,
                                             const Place &wanted) {
  auto refuse = [&](const std::string &reason) {
    diagnostics.error(wanted, "cannot read `{0}`: {1}", path, reason);
    return std::nullopt;
  };
  llvm::ErrorOr<llvm::vfs::Status> status = options.files->status(path);
  if (!status)
    return refuse(status.getError().message());
  if (!status->isRegularFile() && status->getType() != fs::file_type::fifo_file)
    return refuse("it is not a file");
  // A large file is mapped, not read.
  auto contents =
      options.files->getBufferForFile(path, /*FileSize=*/-1,
                                      /*RequiresNullTerminator=*/false);
  if (!contents)
    return refuse(contents.getError().message());
  if ((*contents)->getBufferSize() > kMaxFileBytes)
    return refuse(
        llvm::formatv("it is larger than {0} MiB", kMaxFileBytes >> 20U));

  pathsRead.push_back(path);
  llvm::StringRef text = (*contents)->getBuffer();
  text.consume_front("\xEF\xBB\xBF"); // The byte order mark.
  return keep(text, path);
}

std::vector<Declaration> Sources::parse(const std::string &path,
                                        const Place &wanted) {
  if (auto status = options.files->status(path);
      status && !filesRead.insert(status->getUniqueID()).second)
    return {};
  std::optional<llvm::StringRef> text = read(path, wanted);
  return text ? parseFile(*text, diagnostics) : std::vector<Declaration>();
}

const NodeList *Sources::readNodes(const Token &file) {
  std::optional<std::string> path = find(file, positionOf(file).file);
  if (!path)
    return nullptr;
  auto [entry, isNew] = nodeLists.try_emplace(*path);
  std::optional<NodeList> &list = entry->second;
  if (isNew)
    if (std::optional<llvm::StringRef> text = read(*path, file.range()))
      list = parseNodes(*path, *text, diagnostics);
  return list ? &*list : nullptr;
}

std::optional<std::string> Sources::find(const Token &file,
                                         llvm::StringRef importer) {
  std::vector<std::string> folders = {""};
  if (llvm::sys::path::is_relative(file.contents())) {
    folders = {llvm::sys::path::parent_path(importer).str()};
    llvm::append_range(folders, options.includeDirectories);
  }
  std::vector<std::string> tried;
  for (const std::string &folder : folders) {
    llvm::SmallString<128> path(folder);
    llvm::sys::path::append(path, file.contents());
    if (auto status = options.files->status(path);
        status && status->isRegularFile())
      return std::string(path);
    tried.emplace_back(path);
  }
  diagnostics.error(file.range(), "cannot find {0}", file.text)
      .hint("looked for `{0:$[`, `]}`; -I adds a folder",
            llvm::make_range(tried.begin(), tried.end()));
  return std::nullopt;
}

void Sources::expand(const std::string &path, const Place &wanted, int depth,
                     std::vector<Declaration> &declarations) {
  if (depth > kMaxImportDepth) {
    diagnostics.error(wanted, "imports are nested more than {0} deep",
                      kMaxImportDepth);
    return;
  }
  for (Declaration &declaration : parse(path, wanted)) {
    if (declaration.kind != TokenKind::Import)
      declarations.push_back(std::move(declaration));
    else if (std::optional<std::string> found = find(declaration.name, path))
      expand(*found, declaration.name.range(), depth + 1, declarations);
  }
}

void Sources::define(llvm::StringRef text,
                     std::vector<Declaration> &declarations) {
  std::optional<Declaration> definition =
      parseDefinition(keep(text, "<-D>"), diagnostics);
  if (!definition)
    return;
  const Token &name = definition->name;
  std::vector<llvm::StringRef> consts;
  const Declaration *namesake = nullptr;
  for (Declaration &declaration : declarations) {
    bool isConst = declaration.kind == TokenKind::Const;
    if (isConst && declaration.name.text == name.text) {
      declaration.value = std::move(definition->value);
      return;
    }
    if (isConst)
      consts.push_back(declaration.name.text);
    else if (declaration.name.text == name.text)
      namesake = &declaration;
  }
  Diagnostic &error =
      diagnostics.error(name.range(), "the file has no const `{0}`{1}",
                        name.text, didYouMean(name.text, consts));
  if (namesake)
    error.note(namesake->name.range(), "`{0}` is declared with {1}", name.text,
               describe(namesake->kind));
}

} // namespace nekc::frontend
