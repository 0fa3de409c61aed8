#include "ecsnap/saves/subset.hpp"

namespace ecsnap {

Subset& Subset::entities(const std::vector<Entity>& chosen) {
  std::vector<Entity>& all = rules_.entities ? *rules_.entities : rules_.entities.emplace();
  all.insert(all.end(), chosen.begin(), chosen.end());
  return *this;
}

Subset& Subset::subtree(Entity root) {
  rules_.roots.push_back(root);
  return entities({root});
}

Subset& Subset::where(std::function<bool(const Candidate&)> condition) {
  rules_.conditions.push_back(std::move(condition));
  return *this;
}

Subset& Subset::only(std::string stable_id) {
  rules_.ids.push_back(std::move(stable_id));
  return only<>();
}

}  // namespace ecsnap
