// The nekc command, with images for the stand-in driver in place of fatbins.

#include "HostImage.h"
#include "tools/Command.h"

int main(int argc, char **argv) {
  return nekc::runCommand(argc, argv, nekc::simulator::buildHostImage);
}
