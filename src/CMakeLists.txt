poolbook_layer(model LIBRARIES date::date OpenSSL::Crypto)

poolbook_layer(projections USES model)

poolbook_layer(codec USES model LIBRARIES Boost::json simdjson::simdjson)

poolbook_layer(ingest USES model codec LIBRARIES Boost::json spdlog::spdlog ${LIBYAML} ZLIB::ZLIB zstd::zstd)
