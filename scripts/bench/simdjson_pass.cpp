// The yardstick for loading a dump: parses a List that has one item a line, and does nothing with the items.

#include <simdjson.h>

#include <cstdio>

int main(int argc, char** argv) {
  std::FILE* file = argc == 2 ? std::fopen(argv[1], "r") : nullptr;
  if (file == nullptr) return 2;
  static char buffer[1 << 20];
  std::setvbuf(file, buffer, _IOFBF, sizeof buffer);

  simdjson::dom::parser parser;
  char* line = nullptr;
  std::size_t room = 0;
  std::size_t items = 0;
  for (ssize_t size = 0; (size = getline(&line, &room, file)) > 0;) {
    while (size > 0 && (line[size - 1] == '\n' || line[size - 1] == ',')) --size;
    const auto length = static_cast<std::size_t>(size);
    if (parser.parse(line, length, room < length + simdjson::SIMDJSON_PADDING).error() == simdjson::SUCCESS) ++items;
  }
  std::printf("%zu\n", items);
  return items > 0 ? 0 : 2;
}
