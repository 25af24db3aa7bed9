// Several relocatable objects as one, without a linker.
//
// Sections of one name are joined, and symbols and relocations move with them.
// No relocation is resolved, so nothing here depends on the machine.

#include "backend/cpu/MergeObjects.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace llvm::ELF;

namespace nekc {
namespace {

using Object = object::ELF64LEFile;
using SectionHeader = Object::Elf_Shdr;
using Symbol = Object::Elf_Sym;

/// Local symbols come first in a table, so indices are not known until the end.
struct SymbolId {
  bool isGlobal = false;
  size_t index = 0;
};

struct Section {
  SectionHeader header = {};
  std::string bytes;
  /// Its number in the result, and the symbol of its start.
  uint16_t number = 0;
  SymbolId start;
  std::vector<std::pair<Object::Elf_Rela, SymbolId>> relocations;
};

/// Where a section of an input went.
struct SectionPlace {
  StringRef section;
  uint64_t offset = 0;
};

/// What a symbol of an input became.
struct Address {
  SymbolId symbol;
  uint64_t offset = 0;
};

class Merger {
public:
  void add(const Object &object);
  /// Takes what describes the machine from `header`.
  std::string write(Object::Elf_Ehdr header);

private:
  SectionPlace addSection(StringRef name, const SectionHeader &header,
                          ArrayRef<uint8_t> bytes);
  Address addSymbol(StringRef name, Symbol symbol, const SectionPlace &place);
  uint32_t addString(const Twine &text);
  std::string relocationsOf(const Section &section) const;

  MapVector<StringRef, Section> sections;
  std::vector<Symbol> locals = {Symbol{}};
  MapVector<StringRef, Symbol> globals;
  /// The names of both symbols and sections.
  std::string strings = std::string(1, '\0');
};

} // namespace

static constexpr uint64_t kTableAlignment = 8;

template <typename Record>
static StringRef bytesOf(const Record &record) {
  return {reinterpret_cast<const char *>(&record), sizeof record};
}

/// Returns where the bytes start.
static uint64_t appendAligned(std::string &to, StringRef bytes,
                              uint64_t alignment) {
  const uint64_t offset = alignTo(to.size(), std::max<uint64_t>(alignment, 1));
  to.resize(offset);
  to += bytes;
  return offset;
}

uint32_t Merger::addString(const Twine &text) {
  return appendAligned(strings, text.str() + '\0', 1);
}

SectionPlace Merger::addSection(StringRef name, const SectionHeader &header,
                                ArrayRef<uint8_t> bytes) {
  auto [entry, isNew] = sections.try_emplace(name);
  Section &section = entry->second;
  if (isNew) {
    section.header = header;
    section.header.sh_name = addString(name);
    section.number = sections.size();
    section.start = {false, locals.size()};
    locals.emplace_back().setBindingAndType(STB_LOCAL, STT_SECTION);
    locals.back().st_shndx = section.number;
  }
  section.header.sh_addralign =
      std::max<uint64_t>(section.header.sh_addralign, header.sh_addralign);
  return {name, appendAligned(section.bytes, toStringRef(bytes),
                              header.sh_addralign)};
}

Address Merger::addSymbol(StringRef name, Symbol symbol,
                          const SectionPlace &place) {
  if (symbol.getType() == STT_FILE ||
      (symbol.isUndefined() && !symbol.isExternal()))
    return {};
  if (symbol.getType() == STT_SECTION)
    return {sections[place.section].start, place.offset};

  if (symbol.isDefined()) {
    symbol.st_shndx = sections[place.section].number;
    symbol.st_value += place.offset;
  }
  symbol.st_name = addString(name);
  if (!symbol.isExternal()) {
    locals.push_back(symbol);
    return {{false, locals.size() - 1}};
  }
  auto *entry = globals.try_emplace(name, symbol).first;
  if (symbol.isDefined())
    entry->second = symbol;
  return {{true, static_cast<size_t>(entry - globals.begin())}};
}

void Merger::add(const Object &object) {
  const ArrayRef<SectionHeader> headers = cantFail(object.sections());
  DenseMap<size_t, SectionPlace> places;
  for (auto [number, header] : enumerate(headers))
    if (header.sh_type == SHT_PROGBITS || (header.sh_flags & SHF_ALLOC) != 0)
      places[number] =
          addSection(cantFail(object.getSectionName(header)), header,
                     cantFail(object.getSectionContents(header)));

  const SectionHeader &table =
      *std::ranges::find(headers, uint32_t{SHT_SYMTAB}, [](const auto &header) {
        return header.sh_type.value();
      });
  const StringRef names = cantFail(object.getStringTableForSymtab(table));
  std::vector<Address> addresses;
  for (const Symbol &symbol : cantFail(object.symbols(&table)))
    addresses.push_back(addSymbol(cantFail(symbol.getName(names)), symbol,
                                  places.lookup(symbol.st_shndx)));

  for (const SectionHeader &header : headers) {
    if (header.sh_type != SHT_RELA)
      continue;
    const SectionPlace &place = places.at(header.sh_info);
    for (Object::Elf_Rela relocation : cantFail(object.relas(header))) {
      const Address &to = addresses[relocation.getSymbol(/*isMips64EL=*/false)];
      relocation.r_offset += place.offset;
      relocation.r_addend += static_cast<int64_t>(to.offset);
      sections[place.section].relocations.emplace_back(relocation, to.symbol);
    }
  }
}

std::string Merger::relocationsOf(const Section &section) const {
  std::string bytes;
  for (auto [relocation, symbol] : section.relocations) {
    relocation.setSymbol(symbol.index + (symbol.isGlobal ? locals.size() : 0),
                         /*IsMips64EL=*/false);
    bytes += bytesOf(relocation);
  }
  return bytes;
}

std::string Merger::write(Object::Elf_Ehdr header) {
  std::string file(sizeof header, '\0');
  std::vector<SectionHeader> headers(1);
  auto append = [&](SectionHeader section, StringRef bytes) -> SectionHeader & {
    section.sh_offset = appendAligned(file, bytes, section.sh_addralign);
    section.sh_size = bytes.size();
    return headers.emplace_back(section);
  };
  auto table = [&](const Twine &name, uint32_t type, uint64_t entryBytes) {
    SectionHeader section = {};
    section.sh_name = addString(name);
    section.sh_type = type;
    section.sh_entsize = entryBytes;
    section.sh_addralign = kTableAlignment;
    return section;
  };
  for (const auto &[name, section] : sections)
    append(section.header, section.bytes);

  std::string symbols;
  for (const Symbol &symbol : locals)
    symbols += bytesOf(symbol);
  for (const auto &[name, symbol] : globals)
    symbols += bytesOf(symbol);
  const size_t symbolTable = headers.size();
  append(table(".symtab", SHT_SYMTAB, sizeof(Symbol)), symbols).sh_info =
      locals.size();

  for (const auto &[name, section] : sections) {
    if (section.relocations.empty())
      continue;
    SectionHeader &added =
        append(table(".rela" + name, SHT_RELA, sizeof(Object::Elf_Rela)),
               relocationsOf(section));
    added.sh_flags = SHF_INFO_LINK;
    added.sh_link = symbolTable;
    added.sh_info = section.number;
  }

  header.e_shstrndx = headers.size();
  headers[symbolTable].sh_link = headers.size();
  const SectionHeader stringTable = table(".strtab", SHT_STRTAB, 0);
  append(stringTable, strings);

  header.e_shnum = headers.size();
  header.e_shoff = appendAligned(file, "", kTableAlignment);
  for (const SectionHeader &section : headers)
    file += bytesOf(section);
  return file.replace(0, sizeof header, bytesOf(header));
}

std::string mergeObjects(ArrayRef<std::string> objects) {
  if (objects.size() == 1)
    return objects.front();
  Merger merger;
  for (const std::string &bytes : objects)
    merger.add(cantFail(Object::create(bytes)));
  return merger.write(cantFail(Object::create(objects.front())).getHeader());
}

} // namespace nekc
