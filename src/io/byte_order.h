#pragma once

#include <bit>
#include <boost/endian/conversion.hpp>
#include <cstddef>

namespace trefoil {

template <class Number>
Number load_number(const std::byte* bytes, std::endian order = std::endian::big) {
  using boost::endian::endian_load;
  const auto* from = reinterpret_cast<const unsigned char*>(bytes);
  return order == std::endian::big ? endian_load<Number, sizeof(Number), boost::endian::order::big>(from)
                                   : endian_load<Number, sizeof(Number), boost::endian::order::little>(from);
}

template <class Number>
void store_number(std::byte* bytes, Number value, std::endian order = std::endian::big) {
  using boost::endian::endian_store;
  auto* to = reinterpret_cast<unsigned char*>(bytes);
  if (order == std::endian::big) {
    endian_store<Number, sizeof(Number), boost::endian::order::big>(to, value);
  } else {
    endian_store<Number, sizeof(Number), boost::endian::order::little>(to, value);
  }
}

}  // namespace trefoil
