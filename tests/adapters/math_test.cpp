// glm's types, and the manual's recipe for Eigen's.
#define GLM_FORCE_INTRINSICS  // Which gives glm its aligned qualifiers, where the processor has vectors.
#include <Eigen/Core>
#include <ecsnap/glm.hpp>

#include "formatters/carry.hpp"

namespace math_test {
struct Position : glm::vec3 {};
struct Turn : glm::quat {
  using glm::quat::quat;
};
struct Model : glm::mat4 {};
}  // namespace math_test

template <>
struct ecsnap::SaveAs<glm::i8vec2> {
  static std::string save(const glm::i8vec2& value) { return {char(value.x), char(value.y)}; }
  static glm::i8vec2 load(const std::string& text) { return {text.at(0), text.at(1)}; }
};

namespace ecsnap {
ECSNAP_FIELDS(glm::u8vec4, ECSNAP_FIELD(x, .name = "red"));

template <class Number, int Rows, int Columns>
requires(Rows > 0 && Columns > 0) ECSNAP_ARRAY((Eigen::Matrix<Number, Rows, Columns>), Number, Rows* Columns);
}  // namespace ecsnap

template <>
struct ecsnap::SaveAs<Eigen::VectorXd> {
  static std::vector<double> save(const Eigen::VectorXd& vector) { return {vector.begin(), vector.end()}; }
  static Eigen::VectorXd load(const std::vector<double>& items) {
    return Eigen::VectorXd::Map(items.data(), std::ssize(items));
  }
};

namespace math_test {
namespace {

using ecsnap::test::carried;
using ecsnap::test::schema_of;

template <class T, glm::qualifier Qualifier>
void check_family() {
  const glm::vec<4, T, Qualifier> four(1, 2, 3, 4);
  const glm::vec<3, T, Qualifier> three(5, 6, 7);
  const auto all = std::tuple(glm::vec<1, T, Qualifier>(8), glm::vec<2, T, Qualifier>(9, 10), three, four,
                              glm::mat<2, 3, T, Qualifier>(1, 2, 3, 4, 5, 6), std::vector{three, three + three});
  CHECK(carried(all) == all);
}

TEST_CASE("glm's types come back, whatever their size, number and qualifier") {
  check_family<double, glm::packed_lowp>();
  check_family<std::int16_t, glm::packed_highp>();
#if GLM_CONFIG_ALIGNED_GENTYPES == GLM_ENABLE
  check_family<float, glm::aligned_highp>();
  CHECK(schema_of<glm::mat<3, 3, float, glm::aligned_highp>>() == schema_of<glm::mat3>());
#endif
  CHECK(carried(glm::bvec2(false, true)) == glm::bvec2(false, true));
  CHECK(carried(glm::dquat(1, 2, 3, 4)) == glm::dquat(1, 2, 3, 4));
  CHECK(schema_of<glm::vec3>() == schema_of<ecsnap::Vector3>());
  CHECK(schema_of<glm::quat>() == schema_of<ecsnap::Vector4>());
  CHECK(schema_of<glm::mat3x2>() == schema_of<std::array<ecsnap::Vector2, 3>>());
}

TEST_CASE("A struct that derives from one of glm's needs nothing") {
  CHECK(carried(Position{{1, 2, 3}}).z == 3);
  CHECK(carried(Turn(1, 2, 3, 4)).w == 1);
  CHECK(carried(Model{glm::mat4(5)})[3][3] == 5);
}

TEST_CASE("A user's description of one of glm's types wins") {
  CHECK(schema_of<glm::i8vec2>() == "string");
  CHECK(schema_of<glm::u8vec4>() == "{red: u8}");
}

TEST_CASE("Eigen's matrices come back by the manual's recipe") {
  const Eigen::Matrix<double, 2, 3> fixed{{1, 2, 3}, {4, 5, 6}};
  CHECK(carried(fixed) == fixed);
  CHECK(carried(std::vector{Eigen::Vector4f(1, 2, 3, 4)})[0] == Eigen::Vector4f(1, 2, 3, 4));
  CHECK(schema_of<Eigen::Vector3f>() == schema_of<std::array<float, 3>>());
  const Eigen::VectorXd growing{{7.0, 8.0, 9.0}};
  CHECK(carried(growing) == growing);
}

}  // namespace
}  // namespace math_test
