add_layer(sandbox proto)
use_libraries(sandbox libseccomp libcap libnl-route-3.0 libpcap libevent_core
              openssl libcurl libnghttp2 zlib)
find_package(Threads REQUIRED)
target_link_libraries(sandbox PUBLIC Threads::Threads)

embed_file(sandbox canary_shapes_json decoys/shapes.json)
embed_file(sandbox ordinary_answers_json net/answers/ordinary.json)
embed_file(sandbox decoy_files_json decoys/files.json)
