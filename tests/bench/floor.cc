// The least that any keeper of hashed events must do: parse and hash each line of a file once, on one core.
// Prints the seconds that this took, without the reading, and the number of lines.

#include <openssl/evp.h>
#include <simdjson.h>

#include <array>
#include <chrono>
#include <fstream>
#include <iostream>
#include <memory>
#include <string>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "Usage: floor FILE\n";
    return 2;
  }
  std::ifstream file{argv[1], std::ios::binary};
  if (!file) {
    std::cerr << "floor: cannot open " << argv[1] << '\n';
    return 1;
  }

  const std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> sha256{EVP_MD_fetch(nullptr, "SHA256", nullptr), EVP_MD_free};
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  simdjson::dom::parser parser;
  std::chrono::duration<double> spent{};
  std::size_t lines = 0;
  for (std::string line; std::getline(file, line);) {
    ++lines;
    line.reserve(line.size() + simdjson::SIMDJSON_PADDING);  // Else the parser would copy it.
    const auto start = std::chrono::steady_clock::now();
    if (parser.parse(line).error() != simdjson::SUCCESS ||
        EVP_Digest(line.data(), line.size(), digest.data(), nullptr, sha256.get(), nullptr) != 1) {
      std::cerr << "floor: cannot parse and hash line " << lines << '\n';
      return 1;
    }
    spent += std::chrono::steady_clock::now() - start;
  }
  std::cout << spent.count() << ' ' << lines << '\n';
}
