// The manual page, made from the command line's options.

#include "tools/ManualPage.h"

#include "llvm/ADT/STLExtras.h"

namespace nekc {

static constexpr char kOpening[] = R"(.TH NEKC 1 "" "nekc )" NEKC_VERSION R"("
.nh
.ad l
.SH NAME
nekc \- compile weak forms to finite element kernels
.SH SYNOPSIS
)";

static constexpr char kDescription[] = R"(.SH DESCRIPTION
.B nekc
compiles the weak forms in a .nek file, or NektarIR in a .mlir file,
to kernels for CPUs and NVIDIA GPUs.
A program calls them directly, or applies whole operators with libnek.
.PP
MLIR's own options, such as \fB\-\-mlir\-timing\fR, work too.
)";

static constexpr char kClosing[] = R"(.SH "EXIT STATUS"
0, or 1 with a message.
After an error nothing is written, and any earlier output stays as it was.
.SH EXAMPLES
.nf
nekc poisson.nek \-D P=6 \-o poisson.o
cc app.c poisson.o $(pkg\-config \-\-cflags \-\-libs nek)
.fi
.SH "SEE ALSO"
The manual, in \fIshare/doc/nekc\fR under nekc's prefix.
)";

/// Text that roff prints as it stands, even at the start of a line.
static std::string escape(llvm::StringRef text) {
  std::string escaped = "\\&";
  for (char character : text) {
    if (character == '\\')
      escaped += "\\e";
    else if (character == '-')
      escaped += "\\-";
    else if (character == ',')
      escaped += ",\\:"; // A long list of values may break here.
    else
      escaped += character;
  }
  return escaped;
}

static void printOption(const OptionHelp &option, llvm::raw_ostream &out) {
  out << ".TP\n\\fB" << escape(option.names) << "\\fR \\fI"
      << escape(option.value) << "\\fR\n"
      << escape(option.description) << "\n";
}

void printManualPage(llvm::ArrayRef<CommandHelp> commands,
                     llvm::raw_ostream &out) {
  auto isCommon = [&](const OptionHelp &option) {
    return llvm::all_of(commands, [&](const CommandHelp &command) {
      return llvm::is_contained(command.options, option);
    });
  };

  out << kOpening;
  for (const CommandHelp &command : commands)
    out << "\\fB" << command.name
        << "\\fR [\\fIOPTIONS\\fR] \\fIFILE\\fR\n.br\n";
  out << kDescription << ".SH OPTIONS\n";
  for (const OptionHelp &option : commands.front().options)
    if (isCommon(option))
      printOption(option, out);

  out << ".SH COMMANDS\n";
  for (const CommandHelp &command : commands) {
    out << ".SS \"" << command.name << "\"\n"
        << escape(command.summary) << "\n";
    for (const OptionHelp &option : command.options)
      if (!isCommon(option))
        printOption(option, out);
  }
  out << kClosing;
}

} // namespace nekc
