// Descriptions of paths, complex numbers and atomics.
#pragma once

#include <atomic>
#include <complex>
#include <filesystem>
#include <string>

#include "ecsnap/formatters/describe.hpp"

namespace ecsnap::detail {

/// A path is stored as its own bytes, and on Windows as UTF-8 with forward slashes.
template <>
struct Standard<std::filesystem::path> {
  static void describe(TypeData& data);
};

template <Scalar Part>
struct Standard<std::complex<Part>> {
  static void describe(TypeData& data) {
    static_assert(sizeof(std::complex<Part>) == 2 * sizeof(Part));
    data.name = "complex<" + type_info<Part>().name() + ">";
    FieldList(data).add("real", 0, &type_info<Part>);
    FieldList(data).add("imag", sizeof(Part), &type_info<Part>);
  }
};

template <class Held>
struct Standard<std::atomic<Held>> {
  static Held get(const void* address) { return static_cast<const std::atomic<Held>*>(address)->load(); }
  static Result<void> put(void* address, Held& value) {
    static_cast<std::atomic<Held>*>(address)->store(std::move(value));
    return {};
  }
  static void describe(TypeData& data) { describe_proxy<Held, AsItself<Held>, Standard>(data); }
};

template <class Held>
struct Immovable<std::atomic<Held>> {
  static void assign(std::atomic<Held>& to, std::atomic<Held>& from) { to.store(from.load()); }
  static void construct(void* place, std::atomic<Held>& from) { ::new (place) std::atomic<Held>(from.load()); }
};

}  // namespace ecsnap::detail
