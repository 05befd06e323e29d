// A field of tmLQCD's, and the means to write it as other programs would and to read it back.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "base/errors.h"
#include "io/configuration.h"
#include "io/file.h"
#include "io/inspection.h"
#include "support/data.h"
#include "support/scratch.h"

namespace trefoil::test {

// The bytes of a number, on a little-endian machine.
template <class Number>
std::string bytes_of(Number number, std::endian order) {
  std::string bytes(sizeof number, '\0');
  std::memcpy(bytes.data(), &number, sizeof number);
  if (order == std::endian::big) std::ranges::reverse(bytes);
  return bytes;
}

class SampleField : public testing::Test {
 protected:
  static constexpr Extents size{4, 6, 8, 10};  // stored in 32 bits

  std::vector<double> read(const std::filesystem::path& file, const Partition& partition = {size},
                           bool tile = false) const {
    std::vector<double> block(volume(partition.local()) * reals_per_site);
    read_configuration(io, file, partition, block, tile);
    return block;
  }

  template <class Work>
  static testing::AssertionResult fails_with(Work work, const std::string& cause) {
    try {
      work();
    } catch (const Error& error) {
      if (std::string(error.what()).find(cause) != std::string::npos) return testing::AssertionSuccess();
      return testing::AssertionFailure() << error.what();
    }
    return testing::AssertionFailure() << "no error";
  }

  testing::AssertionResult is_refused(const std::string& bytes, const std::string& cause) const {
    write_file(path, bytes);
    const auto inspect = [&] { inspect_configuration(path); };
    const testing::AssertionResult is_named = fails_with(inspect, path);
    return is_named ? fails_with(inspect, cause) : is_named;
  }

  Inspection inspected(const std::string& bytes) const {
    write_file(path, bytes);
    return inspect_configuration(path);
  }

  static std::string replaced(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
  }

  IoGroup io;
  Scratch folder;
  std::filesystem::path path = folder / "field";
  std::filesystem::path original = data_path("runs/gauge-iwasaki-noncubic/expected/conf.save");
  std::vector<double> links = read(original);
};

}  // namespace trefoil::test
