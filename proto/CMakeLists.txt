add_layer(proto)
use_libraries(proto libcjson libutf8proc)
find_library(HTTP_PARSER http_parser REQUIRED)
target_link_libraries(proto PUBLIC m ${HTTP_PARSER})
