# Warnings, sanitizers, and the tools that make a build quick where they are installed.

# Designated initializers leave members out on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-mismatched-new-delete)  # g++ 12 misreads how Asio allocates a coroutine's frame.
endif()
if(POOLBOOK_WERROR)
  add_compile_options(-Werror)
endif()

if(POOLBOOK_SANITIZE)
  add_compile_options(-fsanitize=${POOLBOOK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${POOLBOOK_SANITIZE})
endif()
if(POOLBOOK_SANITIZE MATCHES "address" AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # UBSan has a global for each check. To guard and relocate them all would take half a second at each of the tests'
  # thousands of starts.
  add_compile_options(-Og --param=asan-globals=0 -fno-pie)
  add_link_options(-no-pie)
endif()
if(POOLBOOK_SANITIZE MATCHES "thread")
  add_compile_options(-Og)
  add_compile_options(-Wno-tsan)  # Asio uses fences, which ThreadSanitizer does not model.
endif()

# Most of a small file's time, in the compiler and in clang-tidy, goes to the same standard templates. Compiling files
# together takes a third as long. The price: names in unnamed namespaces must be unique within a target.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 14)

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let several checkouts share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
