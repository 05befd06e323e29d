// Memory of the back end. The host reaches it only through `upload` and `download`.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace trefoil {

// Uninitialised. On a GPU it comes from a pool, in the order of the launched work, so it is cheap to make.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t bytes);
  ~Buffer();
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(data_);
  }
  std::size_t size() const { return bytes_; }

  void clear();                                                      // to zero bytes
  void copy_from(const Buffer& source, std::size_t first_byte = 0);  // fills this one

 private:
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    std::swap(on_gpu_, other.on_gpu_);
  }

  void* data_ = nullptr;
  std::size_t bytes_ = 0;
  bool on_gpu_ = false;
};

// Both come after the launched work, and count in the profile. `host` is ordinary, unpinned memory.
void upload(void* device, const void* host, std::size_t bytes);
void download(void* host, const void* device, std::size_t bytes);

template <class T>
Buffer uploaded(std::span<const T> values) {
  Buffer buffer(values.size_bytes());
  upload(buffer.data(), values.data(), values.size_bytes());
  return buffer;
}

template <class T>
std::vector<T> downloaded(const T* device, std::size_t count) {
  std::vector<T> values(count);
  download(values.data(), device, count * sizeof(T));
  return values;
}

// Within the back end's memory, in the order of the launched work.
void copy_on_device(void* to, const void* from, std::size_t bytes);

}  // namespace trefoil
