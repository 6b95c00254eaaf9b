add_layer(proto)
use_libraries(proto libcjson libutf8proc)
target_link_libraries(proto PUBLIC m)
