#include "rewrite.hpp"

#include "words.hpp"

namespace ecsnap::cli {

Rewrite::Rewrite(const std::string& in, const std::string& out) {
  if (in != "-" && out != "-" && is_same_file(path_from(in), path_from(out))) guard_.emplace(path_from(in));
}

}  // namespace ecsnap::cli
