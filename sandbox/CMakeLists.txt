add_layer(sandbox proto)
use_libraries(sandbox libseccomp libcap libnl-route-3.0 libpcap libevent_core libevent_extra
              libevent_openssl openssl libcurl)
find_package(Threads REQUIRED)
find_library(HTTP_PARSER http_parser REQUIRED)
target_link_libraries(sandbox PUBLIC Threads::Threads ${HTTP_PARSER})

embed_file(sandbox canary_shapes_json decoys/shapes.json)
embed_file(sandbox decoy_files_json decoys/files.json)
