add_layer(probes proto)
use_libraries(probes libevent_core libcrypto)

embed_file(probes payloads_json payloads/payloads.json)
