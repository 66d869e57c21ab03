// The C++ end of the messages that src/child.rs describes.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace peer {

using Message = std::vector<std::vector<double>>;

inline std::uint64_t read_count() {
  std::uint64_t count;
  if (std::fread(&count, sizeof count, 1, stdin) != 1) std::exit(0);
  return count;
}

inline void write_count(std::uint64_t count) { std::fwrite(&count, sizeof count, 1, stdout); }

// Reads one message. The first is the input.
inline Message receive() {
  Message message(read_count());
  for (auto &array : message) {
    array.resize(read_count());
    if (std::fread(array.data(), sizeof(double), array.size(), stdin) != array.size()) std::exit(1);
  }
  return message;
}

inline void send(const Message &message) {
  write_count(message.size());
  for (const auto &array : message) {
    write_count(array.size());
    std::fwrite(array.data(), sizeof(double), array.size(), stdout);
  }
  std::fflush(stdout);
}

// Times `work()` on request. `answer()` gives the Message that the last call found.
template <class Work, class Answer> [[noreturn]] void serve(Work work, Answer answer) {
  for (;;) {
    const Message request = receive();
    if (request.empty()) {
      send(answer());
      continue;
    }
    const auto start = std::chrono::steady_clock::now();
    for (double call = 0; call < request[0][0]; ++call) work();
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    send(Message(1, std::vector<double>(1, spent.count())));
  }
}

} // namespace peer
