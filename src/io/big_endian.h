#pragma once

#include <boost/endian/conversion.hpp>
#include <cstddef>

namespace trefoil {

template <class Number>
Number load_big_endian(const std::byte* bytes) {
  return boost::endian::endian_load<Number, sizeof(Number), boost::endian::order::big>(
      reinterpret_cast<const unsigned char*>(bytes));
}

template <class Number>
void store_big_endian(std::byte* bytes, Number value) {
  boost::endian::endian_store<Number, sizeof(Number), boost::endian::order::big>(
      reinterpret_cast<unsigned char*>(bytes), value);
}

}  // namespace trefoil
