#pragma once

#include <string_view>

// Files that the build puts into the program; see cmake/embed.cmake.
namespace poolbook::embedded {

extern const std::string_view openapi_yaml;

}  // namespace poolbook::embedded
