// usage: gpu-run check|bench LIST

#include "GpuRun.h"

#include <iostream>

int main(int argc, char **argv) try {
  const std::string command = argc == 3 ? argv[1] : "";
  if (command != "check" && command != "bench") {
    std::cerr << "usage: gpu-run check|bench LIST\n";
    return 2;
  }
  std::ifstream list = nekc::pack::openFile(argv[2]);
  if (command == "check")
    return nekc::pack::runChecks(list) ? 0 : 1;
  nekc::pack::runBenchmarks(list);
  return 0;
} catch (const std::exception &error) {
  std::cerr << "error: " << error.what() << "\n";
  return 1;
}
