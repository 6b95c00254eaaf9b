add_layer(policy proto)
use_libraries(policy libpsl libpcre2-8 libcrypto zlib libbrotlidec)

embed_file(policy service_catalogue_json services.json)
foreach(topic vocabulary pressure overrides secrecy theft other_tools off_topic themes mentions
              languages)
  embed_file(policy wording_${topic} language/wording/${topic}.txt)
endforeach()
embed_file(policy html_style_css html/style.css)
