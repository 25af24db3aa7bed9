// Errors in the user's source: collected, freed of repeats, then printed.

#ifndef NEKC_SYNTAX_DIAGNOSTICS_H
#define NEKC_SYNTAX_DIAGNOSTICS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

#include <deque>
#include <string>
#include <vector>

namespace nekc::frontend {

using Range = llvm::SMRange;

inline llvm::StringRef textOf(Range range) {
  return {
      range.Start.getPointer(),
      static_cast<size_t>(range.End.getPointer() - range.Start.getPointer())};
}

/// Where a message points, and what it underlines. Nowhere, by default.
struct Place {
  llvm::SMLoc caret;
  llvm::SmallVector<Range, 2> underlined;

  Place() = default;
  Place(Range range) : caret(range.Start), underlined{range} {}
  Place(llvm::SMLoc caret, llvm::ArrayRef<Range> underlined)
      : caret(caret), underlined(underlined) {}
};

struct Message {
  Place place;
  std::string text;
};

/// An error and its notes. Formats are those of llvm::formatv.
struct Diagnostic {
  Message error;
  std::vector<Message> notes;

  template <typename... Arguments>
  Diagnostic &note(const Place &place, const char *format,
                   const Arguments &...arguments) {
    notes.push_back({place, llvm::formatv(format, arguments...)});
    return *this;
  }

  /// Says what to do about the error, before any notes on other places.
  template <typename... Arguments>
  Diagnostic &hint(const char *format, const Arguments &...arguments) {
    notes.insert(notes.begin(), {Place(error.place.caret, {}),
                                 llvm::formatv(format, arguments...)});
    return *this;
  }
};

class Diagnostics {
public:
  /// The result is valid until the next error.
  template <typename... Arguments>
  Diagnostic &error(const Place &place, const char *format,
                    const Arguments &...arguments) {
    return add({place, llvm::formatv(format, arguments...)});
  }

  /// Starts one of several passes over the same source. An error that only
  /// some passes find gets the first one's `note`, unless it is `within` the
  /// text that the pass is about.
  void beginPass(Message note, Range within) {
    passes.push_back({std::move(note), within});
    current = passes.size();
  }

  /// Later errors belong to no pass.
  void endPasses() { current = 0; }

  bool hasErrors() const { return !entries.empty(); }

  /// Whether further errors are dropped, so that there is no use in going on.
  bool isFull() const { return hasDropped; }

  void print(const llvm::SourceMgr &sources, llvm::raw_ostream &out) const;

private:
  struct Entry {
    Diagnostic diagnostic;
    /// Those that found it, counted from 1; 0 is outside them all.
    llvm::SmallVector<size_t> passes;
  };

  struct Pass {
    Message note;
    Range within;
  };

  Diagnostic &add(Message error);

  std::deque<Entry> entries;
  std::vector<Pass> passes;
  size_t current = 0;
  /// Takes the notes of an error that is not kept.
  Diagnostic discarded;
  bool hasDropped = false;
};

/// "; did you mean `name`?" for the nearest candidate, or nothing.
std::string didYouMean(llvm::StringRef typo,
                       llvm::ArrayRef<llvm::StringRef> candidates);

/// "1 argument", "2 arguments".
std::string counted(size_t count, llvm::StringRef noun);

} // namespace nekc::frontend

#endif // NEKC_SYNTAX_DIAGNOSTICS_H
