// Bare kernels for Fortran, which has neither the generated header's choice of
// a variant nor aligned memory for scratch.

#include "Checks.h"
#include "api/Api.h"

#include <array>
#include <ranges>

using namespace nek;
using namespace nek::fortran;

namespace {

/// nek_array in Module.f90.in. Counts are -1 for what was not given.
struct Array {
  std::byte *data;
  const int32_t *map;
  const int8_t *signs;
  int64_t count, mapCount, signsCount;
  int64_t valueBytes, stride, add;
};

struct Place {
  int32_t op, part, isSetup;
};

struct SlotKey {
  int32_t kind, index;
};

/// An argument's name, which is looked up only for a message.
struct Name {
  std::string_view words;
  ptrdiff_t index;

  friend std::ostream &operator<<(std::ostream &out, const Name &name) {
    auto word =
        *std::next(std::views::split(name.words, ' ').begin(), name.index);
    return out << '`' << std::string_view(word.begin(), word.end()) << '`';
  }
};

enum class Mapping : uint8_t { Never, Optional, Always };

/// How a kernel indexes one of its arguments.
struct Record {
  /// Values an element, in each component.
  int64_t size = 0;
  int64_t components = 1;
  int64_t interleave = 1;
  Mapping mapping = Mapping::Never;
};

struct alignas(NEK_ALIGNMENT) ScratchLine {
  std::array<std::byte, NEK_ALIGNMENT> bytes;
};

/// One call of a kernel.
struct Run {
  const nek_kernel &kernel() const {
    return isSetup ? part.cpu.setup : part.cpu.apply;
  }
  Record recordOf(const nek_slot &slot) const;
  /// The values of one component, up to the last that the kernel may touch.
  int64_t reach(const nek_slot &slot, const Record &record) const;
  void checkMap(const Record &record, const Array &array, int64_t dofs,
                const Name &name) const;
  nek_array convert(const nek_slot &slot, const Array &array,
                    const Name &name) const;

  const nek_module &module;
  const nek_operator &op;
  const nek_part &part;
  bool isSetup;
  int64_t begin, end;
};

Record Run::recordOf(const nek_slot &slot) const {
  const nek_block &block = module.blocks[part.block];
  if (slot.kind == NEK_SLOT_PARAM)
    return {module.params[slot.index].size};
  if (slot.kind == NEK_SLOT_COORDINATES)
    return {block.n_nodes * module.dim};
  if (slot.kind == NEK_SLOT_STORED)
    return {part.cpu.stored_values};
  if (slot.kind == NEK_SLOT_SIDES)
    return {block.n_faces};
  if (slot.kind >= NEK_SLOT_TRACES) {
    const nek_exchange &exchange = module.exchanges[slot.index];
    int64_t faces =
        std::ranges::count(view(block.faces, block.n_faces),
                           exchange.n_vertices, &nek_face::n_vertices);
    bool isOwn =
        slot.kind == NEK_SLOT_TRACES || slot.kind == NEK_SLOT_OWN_TRACES;
    return {faces * exchange.n_points, exchange.n_components, kernel().width,
            isOwn ? Mapping::Never : Mapping::Always};
  }
  if (slot.kind == NEK_SLOT_OUTPUT && writesMatrices(op))
    return {matrixEntries(module, op, part.block), 1, 1, Mapping::Optional};
  const nek_function &function = module.functions[slot.index];
  return {localDofs(module, part.block, function.space), function.n_components,
          block.interleave,
          part.selection >= 0                  ? Mapping::Always
          : function.space == NEK_SPACE_POINTS ? Mapping::Never
                                               : Mapping::Optional};
}

int64_t Run::reach(const nek_slot &slot, const Record &record) const {
  if (slot.kind == NEK_SLOT_PARAM)
    return record.size;
  if (slot.kind == NEK_SLOT_STORED)
    return roundUp(end, part.cpu.apply.width) * record.size;
  return roundUp(end, record.interleave) * record.size;
}

void Run::checkMap(const Record &record, const Array &array, int64_t dofs,
                   const Name &name) const {
  if (array.mapCount % record.size != 0 || array.mapCount < end * record.size)
    fail(NEK_ERROR_ARGUMENT, "the map of ", name, " has ", array.mapCount,
         " entries but needs ", record.size, " for each of at least ", end,
         " elements");
  if (array.signsCount >= 0 && array.signsCount != array.mapCount)
    fail(NEK_ERROR_ARGUMENT, name, " has ", array.signsCount,
         " signs for a map of ", array.mapCount, " entries");
  requireNumbers(
      view(array.map + begin * record.size, (end - begin) * record.size), 1,
      dofs, "the map of ", name);
}

nek_array Run::convert(const nek_slot &slot, const Array &array,
                       const Name &name) const {
  requirePrecision(array.valueBytes,
                   slot.kind == NEK_SLOT_COORDINATES ? 8 : module.value_bytes,
                   name);
  if (slot.kind == NEK_SLOT_STORED &&
      reinterpret_cast<uintptr_t>(array.data) % NEK_ALIGNMENT != 0)
    fail(NEK_ERROR_ARGUMENT, name, " is not aligned; get it from nek_malloc");

  const Record record = recordOf(slot);
  const bool isMapped = array.mapCount >= 0;
  if (record.mapping == (isMapped ? Mapping::Never : Mapping::Always))
    fail(NEK_ERROR_ARGUMENT, name, isMapped ? " takes no map" : " needs a map");
  if (array.signsCount >= 0 && !isMapped)
    fail(NEK_ERROR_ARGUMENT, name, " has signs but no map");
  if (array.stride < 0 ||
      (array.stride == 0 && array.count % record.components != 0))
    fail(NEK_ERROR_ARGUMENT, name, " does not divide into ", record.components,
         " components");

  nek_array result = {};
  result.data = array.data;
  result.stride = array.stride ? array.stride : array.count / record.components;
  result.add = array.add;
  int64_t room = array.count - (record.components - 1) * result.stride;
  if (isMapped) {
    checkMap(record, array, room, name);
    // A map from 1 needs no copy if the data seems to start one value earlier.
    result.data = array.data - array.valueBytes;
    result.map = array.map;
    result.signs = array.signs;
  } else if (room < reach(slot, record)) {
    fail(NEK_ERROR_ARGUMENT, name, " has ", room,
         " values in a component but needs ", reach(slot, record));
  }
  return result;
}

/// nek_best_variant, for a loop that asks again and again.
const nek_module &runnableVariant(const nek_module *module) {
  thread_local const nek_module *known = nullptr, *variant = nullptr;
  if (module != known) {
    variant = &chooseVariant(module);
    known = module;
  }
  return *variant;
}

[[noreturn]] void failAsStale() {
  fail(NEK_ERROR_UNSUPPORTED, "the Fortran module and the object are not from "
                              "the same run of nekc");
}

} // namespace

/// The arrays are those of all variants, each with its slot in `keys`.
// NOLINTNEXTLINE(readability-identifier-naming): this is C's name.
extern "C" int nek_fortran_run_kernel(const nek_module *base,
                                      const Place *place, const char *names,
                                      const SlotKey *keys, const Array *arrays,
                                      int64_t count, int64_t first,
                                      int64_t last) {
  return guard("kernel", [&] {
    const nek_module &module = runnableVariant(base);
    if (place->op >= module.n_operators ||
        place->part >= module.operators[place->op].n_parts)
      failAsStale();
    const nek_operator &op = module.operators[place->op];
    const Run run = {module,    op,  op.parts[place->part], place->isSetup != 0,
                     first - 1, last};
    const nek_kernel &kernel = run.kernel();
    if (first < 1)
      fail(NEK_ERROR_ARGUMENT, "`first` is ", first,
           ", but Fortran's numbers start at 1");
    if (!run.part.cpu.apply.function)
      failAsStale();
    // Another variant may have a set-up where this one has none.
    if (!kernel.function || last < first)
      return;

    thread_local std::vector<nek_array> arguments;
    arguments.clear();
    for (const nek_slot &slot : slotsOf(kernel)) {
      const SlotKey *key = std::find_if(keys, keys + count, [&](SlotKey key) {
        return key.kind == slot.kind && key.index == slot.index;
      });
      if (key == keys + count)
        failAsStale();
      arguments.push_back(
          run.convert(slot, arrays[key - keys], {names, key - keys}));
    }
    thread_local std::vector<ScratchLine> scratch;
    scratch.resize(std::max<size_t>(
        scratch.size(), divideUp(kernel.scratch_bytes, NEK_ALIGNMENT)));
    kernel.function(arguments.data(), scratch.data(), run.begin, run.end);
  });
}
