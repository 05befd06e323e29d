// The little of HDF5 that we use. Objects are named by their full path in the file, and groups are made as
// needed. Only one thread at a time may use HDF5. Every failure is an IoError that names the file, and a
// SystemError if a call of the system failed. All that is written is under a checksum, but for texts above 60
// kB.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace trefoil {

class Hdf5File {
 public:
  enum class Mode { read, update, create };
  Hdf5File(std::filesystem::path path, Mode mode);
  ~Hdf5File();
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;

  // Writes what is buffered, and unlike the destructor reports a failure.
  void close();

  bool has(const std::string& name) const;
  // The datasets below a group, by their paths from it; and a group's own members.
  std::vector<std::string> datasets(const std::string& group) const;
  std::size_t member_count(const std::string& group) const;
  void remove(const std::string& name) const;

  // Scalar datasets. Setting one replaces it.
  void set(const std::string& name, const std::string& text) const;
  void set(const std::string& name, std::int64_t number) const;
  std::string text(const std::string& name) const;
  std::int64_t integer(const std::string& name) const;

  // Datasets of double or std::int64_t that grow by rows. A width of 0 is one dimension. A wider row widens
  // the dataset, and what no row has filled is NaN.
  template <class Number>
  void append(const std::string& name, std::span<const Number> values, std::size_t width = 0) const;
  template <class Number>
  std::vector<Number> read(const std::string& name) const;
  std::size_t width(const std::string& name) const;
  void keep_rows(const std::string& name, std::size_t rows) const;

 private:
  class Handle;
  template <class Status>
  Status check(Status status, const std::string& name) const;
  Handle open(const std::string& name) const;
  Handle create(const std::string& name, std::int64_t type, std::int64_t space,
                std::int64_t properties) const;
  Handle create_table(const std::string& name, std::int64_t type, std::size_t width) const;
  template <class Number>
  void add_rows(const std::string& name, std::span<const Number> values, std::size_t width) const;
  void check_chunks(const Handle& dataset, const std::string& name) const;
  void set_scalar(const std::string& name, std::int64_t type, const void* value) const;
  std::array<std::size_t, 2> shape(const Handle& dataset) const;
  void reshape(const Handle& dataset, std::size_t rows, std::size_t width) const;

  std::filesystem::path path_;
  std::int64_t file_ = -1;
};

}  // namespace trefoil
