# The report writers use none of these, so a program that only prints reports doesn't load them.
add_layer(policy proto)
use_libraries(policy libpsl libpcre2-8 libcrypto)

embed_file(policy service_catalogue_json services.json)
