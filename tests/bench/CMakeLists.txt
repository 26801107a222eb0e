# Built only on request, by ops/bench.
add_executable(floor EXCLUDE_FROM_ALL floor.cc)
target_link_libraries(floor PRIVATE simdjson::simdjson OpenSSL::Crypto)
