// write_history SEED CHANGES prints a random history as lines that `poolbook import --data` reads.

#include <iostream>

#include "histories.h"

int main(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("expected two numbers");
  const auto seed = static_cast<std::uint32_t>(std::stoul(arguments[1]));
  for (const poolbook::TimedLine& line : poolbook::random_history(seed, std::stoul(arguments[2])))
    std::cout << line.text() << '\n';
  return 0;
} catch (const std::exception& fault) {
  std::cerr << "usage: write_history SEED CHANGES (" << fault.what() << ")\n";
  return 2;
}
