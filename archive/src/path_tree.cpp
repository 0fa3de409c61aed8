#include "path_streams.hpp"

namespace ecsnap::detail {

void PathTree::clear() {
  paths_.clear();
  name_of_key_.clear();
  names_.clear();
  add_path();
}

// The keys of a map often differ only in their numbers, and the values under them are alike.
void PathTree::add_key(std::string_view key) {
  name_.clear();
  for (const char letter : key)
    if (letter != '-' && (letter < '0' || letter > '9')) name_ += letter;
  auto found = names_.find(name_);
  if (found == names_.end() && names_.size() < most_names)
    found = names_.emplace(name_, static_cast<std::uint8_t>(names_.size())).first;
  name_of_key_.push_back(found == names_.end() ? std::uint8_t{most_names} : found->second);
}

std::size_t PathTree::add_member(std::size_t path, std::size_t name) {
  if (paths_.size() == most_paths) return path;
  add_path();
  return paths_[path].members[name] = static_cast<std::uint8_t>(paths_.size() - 1);
}

void PathTree::add_path() { paths_.emplace_back().groups.fill(no_group); }

}  // namespace ecsnap::detail
