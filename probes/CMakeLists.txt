add_layer(probes proto)
use_libraries(probes libevent_core)
