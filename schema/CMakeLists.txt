set(CAPNPC_SRC_PREFIX ${PROJECT_SOURCE_DIR})
set(CAPNPC_OUTPUT_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${CAPNPC_OUTPUT_DIR})
capnp_generate_cpp(sources headers log.capnp state.capnp bucket.capnp)

add_library(schema STATIC ${sources})
set_target_properties(schema PROPERTIES UNITY_BUILD OFF)
target_include_directories(schema SYSTEM PUBLIC ${CAPNPC_OUTPUT_DIR})
target_link_libraries(schema PUBLIC CapnProto::capnp)
# As C++20, Clang refuses the headers of Cap'n Proto before 1.0 without the shim in src/store/message.h.
set_target_properties(schema PROPERTIES CXX_STANDARD 17)
