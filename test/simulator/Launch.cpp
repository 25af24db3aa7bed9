// Runs a grid, with each thread block as cooperative fibers.

#include "Launch.h"

#include "Failure.h"
#include "Instructions.h"

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <optional>

using boost::context::fiber;

namespace nekc::simulator {
namespace {

/// An instruction at which a thread waits for others.
struct Stop {
  Instruction instruction;
  int32_t site;

  bool operator==(const Stop &) const = default;
};

/// Runs the kernel from its start again whenever it has reached its end.
struct Thread {
  Thread();

  void resume() { other = std::move(other).resume(); }

  /// The thread's fiber, or while that runs, the scheduler's.
  fiber other;
  /// Nothing at the end of the kernel.
  std::optional<Stop> stop;
  Word *words = nullptr;
};

class Grid {
public:
  explicit Grid(Launch &launch);

  void run();

  // These are called from a thread.
  void runKernel();
  void execute(Instruction instruction, int32_t site, Word *words);
  void *translate(Address address, Access access, int32_t bytes,
                  int32_t alignment);

private:
  void runBlock();
  /// Until all its threads are at a barrier or at the end.
  void runWarp(unsigned first);
  unsigned inTurn(unsigned turn, unsigned count) const {
    return isReversed ? count - 1 - turn : turn;
  }

  Launch &launch;
  std::shared_ptr<const Library> library;
  std::vector<void *> parameters;
  bool isReversed = false;
  unsigned block = 0;
  Region shared{0};
  std::optional<Failure> fault;
};

Grid *running = nullptr;
Clock gridClock;
/// Kept between launches, since mapping stacks takes longer than most kernels.
auto &threads = *new std::deque<Thread>;

} // namespace

const Hooks kHooks = {
    [](Instruction instruction, int32_t site, Word *words) {
      running->execute(instruction, site, words);
    },
    [](uint64_t address, Access access, int32_t bytes, int32_t alignment) {
      return running->translate({address}, access, bytes, alignment);
    }};

Thread::Thread() {
  // Unoptimised code has a slot on the stack for nearly every value.
  boost::context::protected_fixedsize_stack stack(8 << 20);
  other = fiber(std::allocator_arg, stack, [this](fiber &&scheduler) -> fiber {
    for (other = std::move(scheduler);; resume()) {
      running->runKernel();
      stop.reset();
    }
  });
}

Grid::Grid(Launch &launch) : launch(launch), library(launch.library.lock()) {
  require(library != nullptr, Result::LaunchFailed,
          "the kernel's module has been unloaded");
  for (std::vector<std::byte> &parameter : launch.parameters)
    parameters.push_back(parameter.data());

  const char *setting = std::getenv("NEK_SIM_ORDER");
  const std::string_view order = setting ? setting : "forward";
  isReversed = order == "reverse";
  require(isReversed || order == "forward", Result::LaunchFailed,
          "NEK_SIM_ORDER is neither `forward` nor `reverse`");
}

void Grid::runKernel() {
  try {
    launch.kernel->entry(parameters.data());
  } catch (Failure &failure) {
    fault = std::move(failure);
  }
}

void Grid::execute(Instruction instruction, int32_t site, Word *words) {
  switch (instruction) {
  case Instruction::ThreadIndex:
    words->integer = gridClock.now.thread;
    return;
  case Instruction::BlockIndex:
    words->integer = block;
    return;
  case Instruction::BlockCount:
    words->integer = launch.blocks;
    return;
  case Instruction::Reciprocal:
    words->real = approximateReciprocal(words->real);
    return;
  default:
    Thread &thread = threads[gridClock.now.thread];
    thread.stop = Stop{instruction, site};
    thread.words = words;
    thread.resume();
  }
}

void *Grid::translate(Address address, Access access, int32_t bytes,
                      int32_t alignment) {
  const uint64_t space = address.space(), offset = address.offset();
  try {
    require((offset & (alignment - 1)) == 0, Result::MisalignedAddress,
            "the address is misaligned");
    if (space == Address::Shared && address.region() == 0)
      return shared.access(offset, bytes, access, gridClock);
    if (space != Address::Table || address.region() >= library->tables.size())
      return launch.heap->find(address).access(offset, bytes, access,
                                               gridClock);

    const Table &table = library->tables[address.region()];
    require(access == Access::Read, Result::IllegalAddress, "it is constant");
    require(alignment <= table.alignment, Result::MisalignedAddress,
            "the table is misaligned");
    requireInside(offset, bytes, table.bytes);
    return table.data + offset;
  } catch (Failure &failure) {
    failure.reason =
        std::string(access == Access::Read ? "reading" : "writing") +
        (space == Address::Shared  ? " shared memory: "
         : space == Address::Table ? " a table: "
                                   : " global memory: ") +
        failure.reason;
    throw;
  }
}

void Grid::runWarp(unsigned first) {
  const unsigned size = std::min<unsigned>(kWarpSize, launch.threads - first);
  while (true) {
    for (unsigned turn = 0; turn < size; ++turn) {
      gridClock.now.thread = first + inTurn(turn, size);
      threads[gridClock.now.thread].resume();
      if (fault)
        throw Failure(*fault);
    }

    const std::optional<Stop> stop = threads[first].stop;
    Warp warp;
    for (unsigned lane = 0; lane < size; ++lane) {
      gridClock.now.thread = first + lane;
      require(threads[first + lane].stop == stop, Result::LaunchFailed,
              "its warp diverges at a barrier or a warp-wide instruction");
      warp[lane] = threads[first + lane].words;
    }
    if (!stop || stop->instruction == Instruction::Barrier)
      return;

    require(size == kWarpSize, Result::LaunchFailed,
            "a partial warp reaches a warp-wide instruction");
    if (stop->instruction == Instruction::Shuffle)
      shuffle(warp);
    else if (stop->instruction == Instruction::Mma8x8x4)
      multiplyMatrices(warp, 8, 4);
    else
      multiplyMatrices(warp, 16, 8);
  }
}

void Grid::runBlock() {
  const unsigned warps = (launch.threads + kWarpSize - 1) / kWarpSize;
  shared = Region(launch.sharedBytes);
  gridClock.blockStart = gridClock.now.phase + 1;
  do {
    ++gridClock.now.phase;
    for (unsigned turn = 0; turn < warps; ++turn)
      runWarp(inTurn(turn, warps) * kWarpSize);
    for (unsigned first = 0; first < launch.threads; first += kWarpSize) {
      gridClock.now.thread = first;
      require(threads[first].stop == threads.front().stop, Result::LaunchFailed,
              "its block diverges at a barrier");
    }
  } while (threads.front().stop);
}

void Grid::run() {
  running = this;
  while (threads.size() < launch.threads)
    threads.emplace_back();
  gridClock.launchStart = gridClock.now.phase + 1;
  try {
    for (unsigned turn = 0; turn < launch.blocks; ++turn) {
      block = inTurn(turn, launch.blocks);
      runBlock();
    }
  } catch (Failure &failure) {
    // Unwinds those that are in the middle of the kernel.
    threads.clear();
    failure.reason = launch.name + ", block " + std::to_string(block) +
                     ", thread " + std::to_string(gridClock.now.thread) + ": " +
                     failure.reason;
    throw;
  }
}

void run(Launch &launch) { Grid(launch).run(); }

} // namespace nekc::simulator
