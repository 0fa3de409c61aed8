// Bodies that real engines have moved: stacks that are hit, fall and settle.
#pragma once

#include <array>
#include <vector>

namespace physics {

struct FlatBody {
  std::array<float, 2> position;
  float angle;
  std::array<float, 2> velocity;
  float spin;
  bool operator==(const FlatBody&) const = default;
};

struct SolidBody {
  std::array<float, 3> position;
  std::array<float, 4> rotation;
  std::array<float, 3> velocity;
  std::array<float, 3> spin;
  bool operator==(const SolidBody&) const = default;
};

// Each gives every body's state after this many sixtieths of a second.
std::vector<FlatBody> box2d_pyramids(int ticks);
std::vector<SolidBody> bullet_stacks(int ticks);

}  // namespace physics
