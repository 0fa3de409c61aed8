#include "ecsnap/core/box.hpp"

#include "ecsnap/core/type_info.hpp"

namespace ecsnap {

detail::TypePin::TypePin(const ValueType& type)
    : module_(*type.module), built_(type.built == nullptr ? nullptr : type.built->shared_from_this()) {}

Box& Box::operator=(Box&& other) noexcept {
  Box(std::move(other)).swap(*this);
  return *this;
}

Box::~Box() {
  if (type_ != nullptr) type_->destroy(memory_.data());
}

void Box::swap(Box& other) noexcept {
  std::swap(pin_, other.pin_);
  memory_.swap(other.memory_);
  std::swap(type_, other.type_);
}

}  // namespace ecsnap
