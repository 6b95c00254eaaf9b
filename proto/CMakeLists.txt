add_layer(proto)
use_libraries(proto libcjson libutf8proc libpcre2-8 libcurl)
find_library(HTTP_PARSER http_parser REQUIRED)
target_link_libraries(proto PUBLIC m ${HTTP_PARSER})

embed_file(proto tool_verbs_json tools/verbs.json)
