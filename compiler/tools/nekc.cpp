// The nekc command.

#include "tools/Command.h"

int main(int argc, char **argv) {
  return nekc::runCommand(argc, argv, nekc::buildFatbin);
}
