// Stages, joined by the vectors that they read and write.

#include "stages/StageGraph.h"

namespace nek {

void StageGraph::arrange() {
  for (const std::unique_ptr<Stage> &stage : stages)
    stage->arrange();
}

void StageGraph::update() {
  refreshed.clear();
  for (const std::unique_ptr<Stage> &stage : stages)
    if (stage->update())
      refreshed.push_back(stage.get());
}

void StageGraph::bind(bool adds) {
  working[adds].clear();
  for (const std::unique_ptr<Stage> &stage : stages)
    if (stage->bind(adds))
      working[adds].push_back(stage.get());
}

void StageGraph::runEarly(bool adds) {
  if (!working[adds].empty())
    working[adds].front()->runEarly(adds);
}

void StageGraph::runLate(bool adds) {
  for (Stage *stage : working[adds])
    if (stage == working[adds].front())
      stage->runLate(adds);
    else
      stage->run(adds);
}

} // namespace nek
