#include "io/hdf5_file.h"

#include <fmt/core.h>
#include <hdf5.h>

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/errors.h"
#include "io/file.h"

namespace trefoil {
namespace {

constexpr std::size_t numbers_per_chunk = 256;
constexpr std::size_t most_bytes_in_header = 60'000;  // HDF5 allows a little under 64 KiB

template <class Number>
hid_t native_type() {
  return std::is_same_v<Number, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
}

std::string innermost_hdf5_error() {
  std::string cause;
  const H5E_walk2_t keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  std::erase(cause, '\n');
  return cause;
}

}  // namespace

class Hdf5File::Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor): it stands for the identifier

 private:
  hid_t id_;
};

template <class Status>
Status Hdf5File::check(Status status, const std::string& name) const {
  if (status >= 0) return status;
  const std::string cause = innermost_hdf5_error();
  const std::string message = fmt::format("HDF5 fails on {} at {}: {}", path_.string(), name, cause);
  if (cause.find("errno = ") != std::string::npos) throw SystemError(message);
  throw IoError(message);
}

Hdf5File::Hdf5File(std::filesystem::path path, Mode mode) : path_(std::move(path)) {
  // The library's exit handler crashes on a file that a full disk kept it from closing.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Files change only under a temporary name, and parallel file systems often cannot lock.
  H5Pset_file_locking(access, false, true);
  // The format of version 1.8, whose metadata carry checksums.
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
  const std::filesystem::path name = pinned_path(path_);
  file_ = check(mode == Mode::create
                    ? H5Fcreate(name.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)
                    : H5Fopen(name.c_str(), mode == Mode::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR, access),
                "/");
}

Hdf5File::~Hdf5File() {
  if (file_ >= 0) H5Fclose(file_);
}

void Hdf5File::close() { check(H5Fclose(std::exchange(file_, -1)), "/"); }

// Step by step, since H5Lexists fails on a missing group just as it does on a damaged one.
bool Hdf5File::has(const std::string& name) const {
  for (std::size_t end = name.find('/');; end = name.find('/', end + 1)) {
    if (check(H5Lexists(file_, name.substr(0, end).c_str(), H5P_DEFAULT), name) == 0) return false;
    if (end >= name.size() - 1) return true;
  }
}

std::vector<std::string> Hdf5File::datasets(const std::string& group) const {
  std::vector<std::string> names;
  if (!has(group)) return names;
  const H5L_iterate_t collect = [](hid_t, const char* name, const H5L_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Lvisit_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, collect, &names, H5P_DEFAULT),
        group);
  std::erase_if(names,
                [&](const auto& name) { return H5Iget_type(open(group + "/" + name)) != H5I_DATASET; });
  return names;
}

std::size_t Hdf5File::member_count(const std::string& group) const {
  H5G_info_t info{};
  if (has(group)) check(H5Gget_info(open(group), &info), group);
  return info.nlinks;
}

void Hdf5File::remove(const std::string& name) const {
  if (has(name)) check(H5Ldelete(file_, name.c_str(), H5P_DEFAULT), name);
}

Hdf5File::Handle Hdf5File::open(const std::string& name) const {
  return Handle(check(H5Oopen(file_, name.c_str(), H5P_DEFAULT), name));
}

Hdf5File::Handle Hdf5File::create(const std::string& name, hid_t type, hid_t space, hid_t properties) const {
  const Handle with_groups(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(with_groups, 1);
  return Handle(
      check(H5Dcreate2(file_, name.c_str(), type, space, with_groups, properties, H5P_DEFAULT), name));
}

void Hdf5File::set_scalar(const std::string& name, hid_t type, const void* value) const {
  remove(name);
  // Within the dataset's header, the value is under that header's checksum.
  const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  if (H5Tget_size(type) <= most_bytes_in_header) H5Pset_layout(properties, H5D_COMPACT);
  const Handle dataset = create(name, type, Handle(H5Screate(H5S_SCALAR)), properties);
  check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, value), name);
  check(H5Dflush(dataset), name);
}

void Hdf5File::set(const std::string& name, const std::string& text) const {
  const Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, text.size() + 1);
  H5Tset_cset(type, H5T_CSET_UTF8);
  set_scalar(name, type, text.c_str());
}

void Hdf5File::set(const std::string& name, std::int64_t number) const {
  set_scalar(name, H5T_NATIVE_INT64, &number);
}

std::string Hdf5File::text(const std::string& name) const {
  const Handle dataset = open(name);
  const Handle type(check(H5Dget_type(dataset), name));
  std::string text(H5Tget_size(type), '\0');
  check(H5Dread(dataset, type, Handle(H5Screate(H5S_SCALAR)), H5S_ALL, H5P_DEFAULT, text.data()), name);
  return text.substr(0, text.find('\0'));
}

std::int64_t Hdf5File::integer(const std::string& name) const { return read<std::int64_t>(name).at(0); }

Hdf5File::Handle Hdf5File::create_table(const std::string& name, hid_t type, std::size_t width) const {
  const int rank = width == 0 ? 1 : 2;
  const std::array<hsize_t, 2> empty{0, width};
  const std::array<hsize_t, 2> unlimited{H5S_UNLIMITED, H5S_UNLIMITED};
  const std::array<hsize_t, 2> chunk{1 + numbers_per_chunk / (width + 1), width};
  const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_chunk(properties, rank, chunk.data());
  H5Pset_fletcher32(properties);
  if (width > 0) {
    const double filler = std::numeric_limits<double>::quiet_NaN();
    H5Pset_fill_value(properties, H5T_NATIVE_DOUBLE, &filler);
  }
  return create(name, type, Handle(H5Screate_simple(rank, empty.data(), unlimited.data())), properties);
}

// Rows and width.
std::array<std::size_t, 2> Hdf5File::shape(const Handle& dataset) const {
  std::array<hsize_t, H5S_MAX_RANK> extents{1};
  const Handle space(H5Dget_space(dataset));
  check(H5Sget_simple_extent_dims(space, extents.data(), nullptr), "a dataset's shape");
  return {extents[0], extents[1]};
}

void Hdf5File::reshape(const Handle& dataset, std::size_t rows, std::size_t width) const {
  const std::array<hsize_t, 2> extents{rows, width};
  check(H5Dset_extent(dataset, extents.data()), "a dataset's shape");
}

// The index of the chunks has no checksum, and HDF5 reads a chunk that it cannot find as filler.
void Hdf5File::check_chunks(const Handle& dataset, const std::string& name) const {
  const Handle properties(H5Dget_create_plist(dataset));
  if (H5Pget_layout(properties) != H5D_CHUNKED) return;
  std::array<hsize_t, H5S_MAX_RANK> chunk{};
  check(H5Pget_chunk(properties, H5S_MAX_RANK, chunk.data()), name);
  const std::size_t rows = shape(dataset)[0];
  for (std::array<hsize_t, H5S_MAX_RANK> offset{}; offset[0] < rows; offset[0] += chunk[0]) {
    hsize_t bytes = 0;
    check(H5Dget_chunk_storage_size(dataset, offset.data(), &bytes), name);
    if (bytes == 0) throw IoError(fmt::format("{} is damaged: {} has lost rows", path_.string(), name));
  }
}

template <class Number>
void Hdf5File::append(const std::string& name, std::span<const Number> values, std::size_t width) const {
  // A table of release 0.1 has no checksums, and is made anew with them.
  if (has(name) && H5Pget_nfilters(Handle(H5Dget_create_plist(open(name)))) == 0) {
    const std::vector<Number> old_values = read<Number>(name);
    const std::size_t old_width = this->width(name);
    remove(name);
    add_rows<Number>(name, old_values, old_width);
  }
  add_rows(name, values, width);
}

template <class Number>
void Hdf5File::add_rows(const std::string& name, std::span<const Number> values, std::size_t width) const {
  const Handle dataset = has(name) ? open(name) : create_table(name, native_type<Number>(), width);
  const auto [rows, old_width] = shape(dataset);
  const std::array<hsize_t, 2> start{rows, 0};
  const std::array<hsize_t, 2> count{values.size() / std::max<std::size_t>(width, 1), width};
  reshape(dataset, rows + count[0], std::max(width, old_width));
  const Handle target(H5Dget_space(dataset));
  check(H5Sselect_hyperslab(target, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr), name);
  const Handle source(H5Screate_simple(width == 0 ? 1 : 2, count.data(), nullptr));
  check(H5Dwrite(dataset, native_type<Number>(), source, target, H5P_DEFAULT, values.data()), name);
  // Closing would flush too, but keep a failure to itself.
  check(H5Dflush(dataset), name);
}

template <class Number>
std::vector<Number> Hdf5File::read(const std::string& name) const {
  const Handle dataset = open(name);
  const Handle space(H5Dget_space(dataset));
  std::vector<Number> values(check(H5Sget_simple_extent_npoints(space), name));
  if (values.empty()) return values;
  check_chunks(dataset, name);
  check(H5Dread(dataset, native_type<Number>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), name);
  return values;
}

std::size_t Hdf5File::width(const std::string& name) const { return shape(open(name))[1]; }

void Hdf5File::keep_rows(const std::string& name, std::size_t rows) const {
  reshape(open(name), rows, width(name));
}

template void Hdf5File::append(const std::string&, std::span<const double>, std::size_t) const;
template void Hdf5File::append(const std::string&, std::span<const std::int64_t>, std::size_t) const;
template std::vector<double> Hdf5File::read(const std::string&) const;
template std::vector<std::int64_t> Hdf5File::read(const std::string&) const;

}  // namespace trefoil
