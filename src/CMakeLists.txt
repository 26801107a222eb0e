poolbook_layer(model LIBRARIES Boost::headers date::date OpenSSL::Crypto)

poolbook_layer(projections USES model LIBRARIES Boost::headers)

poolbook_layer(codec USES model LIBRARIES Boost::json Boost::url simdjson::simdjson zstd::zstd)

poolbook_layer(net USES model codec LIBRARIES beast Boost::url CURL::libcurl spdlog::spdlog yaml-cpp)
set_source_files_properties(net/kube/connection.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # Slow, and seldom changed.

poolbook_layer(ingest USES model codec net LIBRARIES beast Boost::json spdlog::spdlog ${LIBYAML} ZLIB::ZLIB zstd::zstd)

poolbook_layer(store USES model codec LIBRARIES schema Boost::headers ${ROCKSDB})

poolbook_layer(query USES projections store LIBRARIES Boost::headers)

poolbook_layer(recorder USES query LIBRARIES Boost::headers spdlog::spdlog)

poolbook_layer(audit USES recorder LIBRARIES Boost::headers OpenSSL::Crypto spdlog::spdlog ZLIB::ZLIB)

poolbook_layer(replica USES audit net LIBRARIES Boost::headers spdlog::spdlog)

poolbook_layer(http USES audit ingest replica LIBRARIES beast Boost::url spdlog::spdlog yaml-cpp)
set_source_files_properties(http/server.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # Slow, and seldom changed.
file(GLOB openapi CONFIGURE_DEPENDS http/openapi/*)
poolbook_embed(http openapi_files ${openapi})
poolbook_embed_page(http)
