#include "dialect/KernelInfo.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace nekc::nir;

static constexpr StringLiteral kAttribute = "nir.kernel";
static constexpr StringLiteral kRoleNames[] = {"apply", "setup", "jacobian",
                                               "nodes"};
static constexpr StringLiteral kSlotNames[] = {
    "input",       "output",           "field",       "param",
    "coordinates", "stored",           "sides",       "traces",
    "own_traces",  "neighbour_traces", "fixed_traces"};

/// Calls `visit(name, member)` on each plain number.
template <typename Info, typename Visitor>
static void forEachNumber(Info &info, Visitor visit) {
  visit("subject", info.subject);
  visit("block", info.block);
  visit("part", info.part);
  visit("width", info.width);
  visit("scratch_bytes", info.scratchBytes);
  visit("shared_bytes", info.sharedBytes);
  visit("threads", info.threads);
  visit("stored_values", info.storedValues);
  visit("flops", info.flops);
  visit("bytes", info.bytes);
}

// Attributes may have been edited by hand, so whatever is amiss reads as zero.
static int64_t toNumber(Attribute attribute) {
  auto number = dyn_cast_if_present<IntegerAttr>(attribute);
  return number ? number.getValue().getSExtValue() : 0;
}

static std::string toText(Attribute attribute) {
  auto text = dyn_cast_if_present<StringAttr>(attribute);
  return text ? text.str() : "";
}

template <typename Enum>
static Enum toEnum(ArrayRef<StringLiteral> names, Attribute attribute) {
  size_t index = llvm::find(names, toText(attribute)) - names.begin();
  return static_cast<Enum>(index % names.size());
}

static void forEachPair(Attribute attribute,
                        function_ref<void(Attribute, Attribute)> visit) {
  if (auto list = dyn_cast_if_present<ArrayAttr>(attribute))
    for (Attribute entry : list)
      if (auto pair = dyn_cast<ArrayAttr>(entry); pair && pair.size() == 2)
        visit(pair[0], pair[1]);
}

std::optional<KernelInfo> nekc::nir::getKernelInfo(Operation *function) {
  auto entries = function->getAttrOfType<DictionaryAttr>(kAttribute);
  if (!entries)
    return std::nullopt;
  KernelInfo info;
  info.symbol = SymbolTable::getSymbolName(function).str();
  info.role = toEnum<KernelRole>(kRoleNames, entries.get("role"));
  forEachNumber(info, [&]<typename Number>(StringRef name, Number &member) {
    member = static_cast<Number>(toNumber(entries.get(name)));
  });
  forEachPair(entries.get("slots"), [&](Attribute kind, Attribute index) {
    info.slots.push_back({toEnum<SlotKind>(kSlotNames, kind),
                          static_cast<int>(toNumber(index))});
  });
  forEachPair(entries.get("notes"), [&](Attribute topic, Attribute text) {
    info.notes.emplace_back(toText(topic), toText(text));
  });
  return info;
}

void nekc::nir::setKernelInfo(Operation *function, const KernelInfo &info) {
  Builder builder(function);
  NamedAttrList entries;
  entries.set("role",
              builder.getStringAttr(kRoleNames[static_cast<int>(info.role)]));
  forEachNumber(info, [&](StringRef name, int64_t number) {
    if (number != 0)
      entries.set(name, builder.getI64IntegerAttr(number));
  });

  SmallVector<Attribute> slots, notes;
  for (Slot slot : info.slots)
    slots.push_back(builder.getArrayAttr(
        {builder.getStringAttr(kSlotNames[static_cast<int>(slot.kind)]),
         builder.getI64IntegerAttr(slot.index)}));
  for (const auto &[topic, text] : info.notes)
    notes.push_back(builder.getStrArrayAttr({topic, text}));
  entries.set("slots", builder.getArrayAttr(slots));
  entries.set("notes", builder.getArrayAttr(notes));
  function->setAttr(kAttribute, entries.getDictionary(builder.getContext()));
}

std::vector<KernelInfo> nekc::nir::collectKernels(ModuleOp module) {
  std::vector<KernelInfo> kernels;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (std::optional<KernelInfo> info = getKernelInfo(op))
      kernels.push_back(std::move(*info));
    return op->hasTrait<OpTrait::SymbolTable>() ? WalkResult::advance()
                                                : WalkResult::skip();
  });
  return kernels;
}

void nekc::nir::addNote(Operation *function, StringRef topic,
                        const Twine &text) {
  if (std::optional<KernelInfo> info = getKernelInfo(function)) {
    info->notes.emplace_back(topic, text.str());
    setKernelInfo(function, *info);
  }
}
