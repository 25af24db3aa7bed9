// The file that `nekc tune` writes. docs/tuning.md specifies its format.

#include "tuning/TuningFile.h"

#include "support/OutputFiles.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;

namespace nekc {

static constexpr StringLiteral kFormat = "nekc tuning";
static constexpr int64_t kVersion = 1;
/// Far above any version's needs, and far below what the parser's stack takes.
static constexpr int kMaxDepth = 100;

static bool isTooDeep(StringRef text) {
  int depth = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size() && depth <= kMaxDepth; ++i) {
    if (text[i] == '"')
      inString = !inString;
    else if (inString)
      i += text[i] == '\\';
    else
      depth += static_cast<int>(StringRef("[{").contains(text[i])) -
               static_cast<int>(StringRef("]}").contains(text[i]));
  }
  return depth > kMaxDepth;
}

/// One that this version does not know could narrow where an entry applies.
static bool hasOnly(const json::Object &object, ArrayRef<StringRef> members,
                    json::Path path) {
  for (const auto &[name, value] : object) {
    if (!is_contained(members, StringRef(name))) {
      path.field(name).report("unknown member");
      return false;
    }
  }
  return true;
}

static bool readChoices(const json::Object *object, Choices &choices,
                        json::Path path) {
  if (!object) {
    path.report("expected object");
    return false;
  }
  for (const auto &[name, value] : *object) {
    if (std::optional<int64_t> number = value.getAsInteger())
      choices[name.str()] = std::to_string(*number);
    else if (!fromJSON(value, choices[name.str()], path.field(name)))
      return false;
  }
  return true;
}

static bool readEntry(const json::Value &value, TuningEntry &entry,
                      json::Path path) {
  json::ObjectMapper mapper(value, path);
  if (!mapper)
    return false;
  SmallVector<StringRef> members = {"choices", "note"};
  for (const auto &[name, member] : kTuningKeyFields) {
    members.push_back(name);
    if (!mapper.map(name, entry.key.*member))
      return false;
  }
  const json::Object &object = *value.getAsObject();
  return hasOnly(object, members, path) &&
         mapper.mapOptional("note", entry.note) &&
         readChoices(object.getObject("choices"), entry.choices,
                     path.field("choices"));
}

static Expected<TuningEntries> parse(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  if (isTooDeep(text))
    return createStringError("it is nested more than %d deep", kMaxDepth);
  Expected<json::Value> document = json::parse(text);
  if (!document)
    return createStringError("it is not JSON in UTF-8: " +
                             toString(document.takeError()));

  const json::Object *object = document->getAsObject();
  if (!object || object->getString("format") != kFormat)
    return createStringError("its `format` is not \"" + kFormat + "\"");
  const int64_t version = object->getInteger("version").value_or(0);
  if (version < 1)
    return createStringError("its `version` is not a positive integer");
  if (version > kVersion)
    return createStringError(formatv(
        "it has version {0}, and this nekc reads up to {1}; use a newer nekc",
        version, kVersion));
  const json::Array *list = object->getArray("entries");
  if (!list)
    return createStringError("its `entries` is not an array");

  json::Path::Root root("file");
  json::Path top(root);
  if (!hasOnly(*object, {"format", "version", "entries"}, top))
    return root.getError();
  json::Path listPath = top.field("entries");
  TuningEntries entries(list->size());
  for (auto [index, value] : enumerate(*list))
    if (!readEntry(value, entries[index], listPath.index(index)))
      return root.getError();
  return entries;
}

Expected<TuningEntries> readTuningFile(const std::string &path,
                                       vfs::FileSystem &files) {
  auto file = files.getBufferForFile(path);
  Expected<TuningEntries> entries =
      file ? parse((*file)->getBuffer())
           : Expected<TuningEntries>(errorCodeToError(file.getError()));
  if (entries)
    return entries;
  return createStringError("cannot read the tuning file `" + path +
                           "`: " + toString(entries.takeError()));
}

static void printEntry(json::OStream &out, const TuningEntry &entry) {
  for (const auto &[name, member] : kTuningKeyFields)
    out.attribute(name, entry.key.*member);
  out.attributeObject("choices", [&] {
    for (const auto &[name, value] : entry.choices) {
      if (int64_t number = 0; to_integer(value, number, 10))
        out.attribute(name, number);
      else
        out.attribute(name, value);
    }
  });
  if (!entry.note.empty())
    out.attribute("note", entry.note);
}

static std::string print(const TuningEntries &entries) {
  std::string text;
  raw_string_ostream stream(text);
  json::OStream out(stream, /*IndentSize=*/2);
  out.object([&] {
    out.attribute("format", kFormat);
    out.attribute("version", kVersion);
    out.attributeArray("entries", [&] {
      for (const TuningEntry &entry : entries)
        out.object([&] { printEntry(out, entry); });
    });
  });
  return text + "\n";
}

Error updateTuningFile(const std::string &path, ArrayRef<TuningEntry> updates) {
  // Other runs may be adding their entries. The file itself cannot hold the
  // lock, since each of them replaces it.
  const int folder =
      open(std::filesystem::path(resolveLinks(path)).parent_path().c_str(),
           O_RDONLY | O_CLOEXEC);
  scope_exit unlock([&] { close(folder); });
  flock(folder, LOCK_EX);

  TuningEntries entries;
  if (sys::fs::exists(path))
    if (Error error = readTuningFile(path).moveInto(entries))
      return error;
  for (const TuningEntry &update : updates) {
    auto hasKey = [&](const TuningEntry &old) { return old.key == update.key; };
    if (any_of(entries, hasKey))
      std::ranges::replace_if(entries, hasKey, update);
    else
      entries.push_back(update);
  }
  const std::string text = print(entries);
  return writeFiles({OutputFile{path, text, /*isExecutable=*/false,
                                /*keepIfUnchanged=*/true}});
}

} // namespace nekc
