// The timed loops of scripts/bench/hook, where Python's own cost would hide the daemon's. Prints median seconds.
//   hook-probe call DESCRIPTOR COUNT FILE...   sends each file's bytes on an NRI link in turn, and awaits the reply
//   hook-probe read COUNT FILE                 opens, reads and closes each path that the file lists

#include <arpa/inet.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace {

void require(bool is_done, const char* what) {
  if (is_done) return;
  std::perror(what);
  std::exit(1);
}

template <typename Work>
double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void print_median(std::vector<double>& times) {
  std::sort(times.begin(), times.end());
  std::printf("%.9f\n", times[times.size() / 2]);
}

/// Every reply here fits in one frame.
void call(int link, const std::string& request) {
  require(::write(link, request.data(), request.size()) == static_cast<ssize_t>(request.size()), "write");
  char reply[8192];
  std::uint32_t size = 0;
  for (std::size_t got = 0; got < 8 || got < 8 + ntohl(size);) {
    const ssize_t count = ::read(link, reply + got, sizeof reply - got);
    require(count > 0, "read");
    got += count;
    std::memcpy(&size, reply + 4, sizeof size);
  }
}

void time_calls(int link, int count, const std::vector<std::string>& files) {
  std::vector<std::string> requests;
  for (const std::string& file : files) {
    std::ifstream stream(file, std::ios::binary);
    requests.emplace_back(std::istreambuf_iterator<char>(stream), std::istreambuf_iterator<char>());
  }
  std::vector<std::vector<double>> times(requests.size());
  for (std::size_t turn = 0; turn < count * requests.size(); ++turn) {
    times[turn % requests.size()].push_back(seconds_for([&] { call(link, requests[turn % requests.size()]); }));
  }
  for (std::vector<double>& series : times) print_median(series);
}

/// Paths are relative to the working directory, as the daemon's are to the mount.
void time_reads(int count, const std::string& list) {
  std::vector<std::string> paths;
  std::ifstream stream(list);
  for (std::string path; std::getline(stream, path);) paths.push_back(path);
  const auto read_all = [&] {
    for (const std::string& path : paths) {
      char value[1024];
      const int file = ::open(path.c_str(), O_RDONLY);
      require(file >= 0 && ::read(file, value, sizeof value) >= 0, path.c_str());
      ::close(file);
    }
  };
  std::vector<double> times;
  while (count-- > 0) times.push_back(seconds_for(read_all));
  print_median(times);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "read") {
    time_reads(std::stoi(words.at(1)), words.at(2));
  } else {
    time_calls(std::stoi(words.at(1)), std::stoi(words.at(2)), {words.begin() + 3, words.end()});
  }
}
