// Collecting and printing errors.

#include "syntax/Diagnostics.h"

#include "syntax/Limits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/WithColor.h"

namespace nekc::frontend {
namespace {

/// Bytes of a long line that are shown on either side of the caret.
constexpr size_t kExcerptRadius = 120;

bool contains(Range range, llvm::SMLoc point) {
  std::less<> isBefore;
  return !isBefore(point.getPointer(), range.Start.getPointer()) &&
         isBefore(point.getPointer(), range.End.getPointer());
}

bool isContinuationByte(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

/// Prints the source line and its marks. SMDiagnostic would leave out the marks
/// on any line with an accent, and print generated lines of any length.
void printExcerpt(const llvm::SMDiagnostic &found, llvm::raw_ostream &out) {
  llvm::StringRef line = found.getLineContents();
  auto caret = static_cast<size_t>(found.getColumnNo());
  std::string marks(std::max(line.size(), caret) + 1, ' ');
  for (auto [begin, end] : found.getRanges())
    std::fill(marks.begin() + begin, marks.begin() + end, '~');
  marks[caret] = '^';

  size_t begin = caret - std::min(caret, kExcerptRadius);
  size_t end = std::min(line.size(), caret + kExcerptRadius);
  std::string shown = begin > 0 ? "..." : "";
  std::string shownMarks(shown.size(), ' ');
  for (size_t i = begin; i < end; ++i) {
    bool isControl = llvm::isASCII(line[i]) && !llvm::isPrint(line[i]);
    shown += isControl ? ' ' : line[i];
    if (!isContinuationByte(line[i]) || i == caret)
      shownMarks += marks[i];
  }
  if (caret >= line.size())
    shownMarks += '^';
  out << shown << (end < line.size() ? "...\n" : "\n");
  llvm::WithColor(out, llvm::raw_ostream::GREEN, /*Bold=*/true)
      << llvm::StringRef(shownMarks).rtrim();
  out << '\n';
}

void printMessage(const llvm::SourceMgr &sources, const Message &message,
                  bool isNote, llvm::raw_ostream &out) {
  auto printHeadline = [&](llvm::StringRef where) {
    (isNote ? llvm::WithColor::note(out, where)
            : llvm::WithColor::error(out, where))
        << message.text << '\n';
  };
  const Place &place = message.place;
  if (!place.caret.isValid()) {
    printHeadline("nekc");
    return;
  }
  llvm::SMDiagnostic found = sources.GetMessage(
      place.caret, llvm::SourceMgr::DK_Error, "", place.underlined);
  printHeadline(llvm::formatv("{0}:{1}:{2}", found.getFilename(),
                              found.getLineNo(), found.getColumnNo() + 1)
                    .str());
  if (!isNote || !place.underlined.empty())
    printExcerpt(found, out);
}

} // namespace

Diagnostic &Diagnostics::add(Message error) {
  discarded = {std::move(error), {}};
  for (Entry &entry : entries) {
    const Message &earlier = entry.diagnostic.error;
    if (earlier.place.caret != discarded.error.place.caret ||
        earlier.text != discarded.error.text)
      continue;
    if (entry.passes.back() != current)
      entry.passes.push_back(current);
    return discarded;
  }
  if (entries.size() == kMaxErrors) {
    hasDropped = true;
    return discarded;
  }
  entries.push_back({discarded, {current}});
  return entries.back().diagnostic;
}

void Diagnostics::print(const llvm::SourceMgr &sources,
                        llvm::raw_ostream &out) const {
  for (const Entry &entry : entries) {
    printMessage(sources, entry.diagnostic.error, /*isNote=*/false, out);
    for (const Message &note : entry.diagnostic.notes)
      printMessage(sources, note, /*isNote=*/true, out);
    if (entry.passes.front() == 0 || entry.passes.size() == passes.size())
      continue;
    const Pass &first = passes[entry.passes.front() - 1];
    if (!contains(first.within, entry.diagnostic.error.place.caret))
      printMessage(sources, first.note, /*isNote=*/true, out);
  }
  if (hasDropped)
    printMessage(sources,
                 {{}, llvm::formatv("stopped after {0} errors", kMaxErrors)},
                 /*isNote=*/true, out);
}

std::string didYouMean(llvm::StringRef typo,
                       llvm::ArrayRef<llvm::StringRef> candidates) {
  // Comparing takes quadratic time, and nobody types such a name by hand.
  constexpr size_t kLongest = 100;
  if (typo.size() > kLongest)
    return "";
  // About a third of the letters may be wrong, but never all of them.
  constexpr size_t kMaxEdits = 4;
  auto allowed = static_cast<unsigned>(
      std::min({(typo.size() + 1) / 3, typo.size() - 1, kMaxEdits}));
  llvm::StringRef best;
  unsigned fewest = allowed + 1;
  for (llvm::StringRef candidate : candidates) {
    unsigned edits = typo.edit_distance_insensitive(
        candidate, /*AllowReplacements=*/true, allowed + 1);
    // Two letters that changed places are one slip.
    if (edits == 2 && std::ranges::is_permutation(typo, candidate))
      edits = 1;
    if (edits < fewest && candidate != typo) {
      fewest = edits;
      best = candidate;
    }
  }
  return best.empty() ? "" : ("; did you mean `" + best + "`?").str();
}

std::string counted(size_t count, llvm::StringRef noun) {
  return llvm::formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

} // namespace nekc::frontend
