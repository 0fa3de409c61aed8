#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "ecsnap/formatters/describe.hpp"

namespace ecsnap {

/// What a `serialize(Serializer&)` function is given, to save and to load. It lasts only for that call.
///
/// On loading, a missing key leaves its value as it is, a key that is never asked for is skipped, and order is free.
/// The first error latches, with its path, and later calls do nothing. In a save, these calls do not change
/// what they are given. A function that changes its own members then does so in the live world, even in a const one.
class Serializer {
 public:
  /// A name in an object, or an index in an array. A save must write an array's indices in order.
  struct Key {
    constexpr Key(const char* key) noexcept : name(key) {}
    constexpr Key(std::string_view key) noexcept : name(key) {}
    Key(const std::string& key) noexcept : name(key) {}
    constexpr Key(std::integral auto key) noexcept : index(static_cast<std::size_t>(key)), indexed(true) {}

    std::string_view name;
    std::size_t index = 0;
    bool indexed = false;
  };

  /// Pops an object or an array when it ends. It is false if a load did not find it.
  class [[nodiscard]] Scope {
   public:
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { serializer_.pop(array_); }
    explicit operator bool() const noexcept { return found_; }

   private:
    friend Serializer;
    Scope(Serializer& serializer, bool array, bool found) noexcept
        : serializer_(serializer), array_(array), found_(found) {}

    Serializer& serializer_;
    bool array_;
    bool found_;
  };

  Serializer(const Serializer&) = delete;
  Serializer& operator=(const Serializer&) = delete;

  [[nodiscard]] bool is_writing() const noexcept { return writing_; }

  /// Saves or loads a value of any supported type. False if a load did not find it, and after an error.
  template <class T>
  bool operator()(const Key& key, T& value) {
    if constexpr (detail::Scalar<T> && !std::is_const_v<T>) {
      return scalar(key, detail::scalar_kind<T>(), &value);
    } else {
      return described(key, type_info<T>(), std::addressof(value));
    }
  }

  /// Enters an object. Gives false if a load did not find it. Each push needs its pop, even then.
  bool push_object(const Key& key) { return push(key, nullptr); }
  void pop_object() { pop(false); }
  /// Enters an array likewise. A save reads `size`. A load that finds the array sets it, to no more than the data can
  /// hold.
  bool push_array(const Key& key, std::size_t& size) { return push(key, &size); }
  void pop_array() { pop(true); }
  Scope object(const Key& key) { return {*this, false, push_object(key)}; }
  Scope array(const Key& key, std::size_t& size) { return {*this, true, push_array(key, size)}; }

  /// Counts memory that this function allocates itself against `Limits::memory_bytes`, and fails if it is too much.
  /// Call it before allocating, and in both directions. False after any error.
  virtual bool charge(std::uint64_t count, std::uint64_t bytes_each) = 0;
  /// Fails the save or the load.
  virtual void fail(std::string message) = 0;
  [[nodiscard]] virtual bool ok() const noexcept = 0;
  /// Gives the context in the caller's options, or null if there is none of this type.
  template <class T>
  [[nodiscard]] T* context() const noexcept {
    return context_.get<T>();
  }

 protected:
  Serializer(bool writing, const Context& context) noexcept : writing_(writing), context_(context) {}
  ~Serializer() = default;

 private:
  virtual bool scalar(const Key& key, Kind kind, void* value) = 0;
  virtual bool described(const Key& key, const TypeInfo& type, void* value) = 0;
  virtual bool push(const Key& key, std::size_t* array_size) = 0;
  virtual void pop(bool array) = 0;

  bool writing_;
  const Context& context_;
};

}  // namespace ecsnap
