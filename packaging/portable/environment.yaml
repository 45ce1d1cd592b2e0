# What packaging/build-portable takes from conda-forge, whose compiler and libraries ask for no more than an old glibc.
# Libraries that face the network have no pin, so that each build gets their newest fixes.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=14
  # Debian 12's takes many minutes over the modules of Abseil that gRPC requires.
  - pkgconf>=2.3
  - cli11=2.4
  - cpp-expected=1.1
  - fmt=10.2
  - libabseil
  - libcurl
  - libgrpc
  - libmd
  - libmicrohttpd
  - libnghttp2
  - libprotobuf
  - libsystemd0
  - mimalloc=3
  - nlohmann_json=3.11
  - re2
  - simdjson=3.12
  - spdlog=1.14
  - utfcpp=3.2
  - yaml=0.2
  # The .pc files of gRPC and libcurl ask for it.
  - zlib
