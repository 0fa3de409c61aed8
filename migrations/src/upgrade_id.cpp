#include "migrations/upgrade_id.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::string_view arrow = "->";

}  // namespace

std::vector<UpgradeId> UpgradeId::readings(std::string_view id) {
  std::vector<UpgradeId> all;
  for (std::size_t at = id.find(arrow); at != std::string_view::npos; at = id.find(arrow, at + 1))
    all.push_back({id.substr(0, at), id.substr(at + arrow.size())});
  return all;
}

std::string UpgradeId::text() const { return std::string(from).append(arrow).append(to); }

}  // namespace ecsnap::detail
